"""Targets: nuclei of any mass and charge, with the proton and the neutron among them."""

import re
from dataclasses import dataclass

import numpy as np

from pdffit.errors import InputError
from pdffit.qcd.flavours import ISOSPIN_PARTNER
from pdffit.qcd.grid import Array

ELEMENTS = """
    H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br
    Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho
    Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U
""".lower().split()
LETTERS = {"p": (1, 1), "n": (1, 0), "d": (2, 1)}
LARGEST_A = 238
RULE = f"p, n, d, a nuclide such as Fe56, or such as A56Z28, with 1 ≤ A ≤ {LARGEST_A} and Z ≤ A"


@dataclass(frozen=True, order=True)
class Nucleus:
    """A nucleons, of which Z are protons. The mean of a mixed target need not be whole."""

    a: float
    z: float

    def __post_init__(self) -> None:
        if not (1 <= self.a <= LARGEST_A and 0 <= self.z <= self.a):
            raise InputError(f"A{self.a:g}Z{self.z:g} is no nucleus: it must be {RULE}.")

    @classmethod
    def parse(cls, text: str) -> "Nucleus":
        """
        >>> Nucleus.parse("Fe56"), Nucleus.parse("A49.618Z23.403")
        (Nucleus(a=56, z=26), Nucleus(a=49.618, z=23.403))
        """
        word = str(text).strip().lower()
        if word in LETTERS:
            return cls(*LETTERS[word])
        if match := re.fullmatch(r"a(\d+\.?\d*)z(\d+\.?\d*)", word):
            return cls(float(match[1]), float(match[2]))
        if (match := re.fullmatch(r"([a-z]+)(\d{1,3})", word)) and match[1] in ELEMENTS:
            return cls(int(match[2]), ELEMENTS.index(match[1]) + 1)
        raise InputError(f"'{text}' is no nucleus: it must be {RULE}.")

    @property
    def name(self) -> str:
        """What `parse` reads back.

        >>> [Nucleus(*numbers).name for numbers in [(2, 1), (208, 82), (27, 13.5)]]
        ['d', 'Pb208', 'A27Z13.5']
        """
        for letter, numbers in LETTERS.items():
            if numbers == (self.a, self.z):
                return letter
        if self.a % 1 == self.z % 1 == 0 and 1 <= self.z <= len(ELEMENTS):
            return f"{ELEMENTS[int(self.z) - 1].title()}{self.a:g}"
        return f"A{self.a:g}Z{self.z:g}"

    @property
    def beam(self) -> str:
        """The name of the unpolarised distributions of a proton bound in it."""
        return "unpolarised" if self.a == 1 else f"unpolarised:{self.a:g}"

    @property
    def isospin(self) -> Array:
        """From the partons of the bound proton to those of the average nucleon."""
        same = np.eye(len(ISOSPIN_PARTNER))
        return (self.z * same + (self.a - self.z) * same[ISOSPIN_PARTNER]) / self.a
