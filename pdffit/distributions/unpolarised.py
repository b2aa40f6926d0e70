"""Unpolarised PDFs with perturbative charm: of the proton, or of the proton in any nucleus."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from pdffit.config import Config, ModelConfig, PositivityConfig
from pdffit.distributions.base import Product
from pdffit.distributions.pdfs import Pdfs, to_partons
from pdffit.errors import InputError
from pdffit.model.constraints import Constraint, Positive
from pdffit.model.parametrisation import Parametrisation
from pdffit.model.preprocessed import Preprocessed
from pdffit.qcd.flavours import PARTONS
from pdffit.qcd.grid import Array
from pdffit.qcd.nuclei import Nucleus
from pdffit.theory.theory import Theory

BASIS = ("Sigma", "g", "V", "V3", "V8", "T3", "T8")
INFO = {"Reference": "Method: arXiv:2109.02653", "SetType": "spacelike"}

USUAL = "p d He4 Li6 Be9 C12 N14 Al27 Ca40 Fe56 Cu64 Ag108 Sn119 Xe131 Au197 Pb208"
"""The nuclei behind the targets of today's data, which were corrected to Z = A/2."""


class Proton(Pdfs):
    """As in NNPDF4.0 (arXiv:2109.02653). Nuclear targets are made of free nucleons."""

    kind: ClassVar[str] = "unpolarised"
    basis = BASIS
    to_partons = to_partons(BASIS)
    largest_alpha: ClassVar[dict[str, float]] = dict.fromkeys(BASIS, 0.75) | {
        "Sigma": 1.6,
        "g": 1.6,
        "T3": 1.0,
        "T8": 1.0,
    }
    smooth = ("Sigma", "g", "V", "V3", "V8")
    bounded = PARTONS[:7]
    integrable: ClassVar[dict[str, int]] = dict.fromkeys(BASIS[2:], 0)

    def positivity(self, response: Array, config: PositivityConfig, theory: Theory) -> Constraint:
        points = self.bounded_points(config)
        tolerance = np.full(len(points.labels), config.floor)
        return Positive(points(response).T, tolerance, points.labels, config.initial, config.final)

    def products(self, theory: Theory) -> Iterator[Product]:
        yield Product("", "PDFs of the proton", INFO | {"Particle": 2212}, np.eye(len(PARTONS)))


class Nuclear(Proton):
    """One network in x and A, with no boundary condition at A = 1."""

    kind = "nuclear"

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        try:
            self.asked = [Nucleus.parse(name) for name in config.nuclei]
        except InputError as error:
            raise InputError(f"nuclei: {error}") from None

    @classmethod
    def parametrisation(
        cls, model: ModelConfig, seed: int, numbers: Sequence[int], nuclei: Sequence[float]
    ) -> Parametrisation:
        return Preprocessed(model, cls.basis, seed, numbers, nuclei)

    def products(self, theory: Theory) -> Iterator[Product]:
        targets = theory.data.points.reindex(columns=["target", "denominator"]).stack().dropna()
        by_mass = {n.a: n for n in map(Nucleus.parse, [*sorted(set(targets)), *USUAL.split()])}
        fitted = [by_mass.get(a) or Nucleus(a, a / 2) for a in theory.nuclei]
        return map(nucleus_product, dict.fromkeys([*fitted, *self.asked]))


def nucleus_product(nucleus: Nucleus) -> Product:
    a, z = nucleus.a, nucleus.z
    particle = {(1, 1): 2212, (1, 0): 2112}.get(
        (round(a), round(z)), 10**9 + 10**4 * round(z) + 10 * round(a)
    )
    description = f"PDFs per average nucleon for A = {a:g} and Z = {z:g}"
    return Product(
        f"_A{a:g}_Z{z:g}", description, INFO | {"Particle": particle}, nucleus.isospin, a
    )
