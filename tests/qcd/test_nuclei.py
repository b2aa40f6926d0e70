import pytest

from pdffit.errors import InputError
from pdffit.qcd.flavours import combination
from pdffit.qcd.nuclei import Nucleus


@pytest.mark.parametrize(
    ("text", "a", "z", "beam"),
    [
        ("p", 1, 1, "unpolarised"),
        ("N", 1, 0, "unpolarised"),
        ("N14", 14, 7, "unpolarised:14"),
        ("H2", 2, 1, "unpolarised:2"),
        (" xe131", 131, 54, "unpolarised:131"),
        ("Au197", 197, 79, "unpolarised:197"),
        ("U238", 238, 92, "unpolarised:238"),
        ("A49.618Z23.403", 49.618, 23.403, "unpolarised:49.618"),
    ],
)
def test_names(text, a, z, beam):
    nucleus = Nucleus.parse(text)
    assert (nucleus.a, nucleus.z, nucleus.beam) == (a, z, beam)
    assert Nucleus.parse(nucleus.name) == nucleus


@pytest.mark.parametrize("text", ["", "Fe", "56", "Xx12", "Fe2", "A0.5Z0", "A300Z100", "A4Z5"])
def test_what_is_no_nucleus(text):
    with pytest.raises(InputError, match="is no nucleus"):
        Nucleus.parse(text)


def test_isospin_touches_only_the_triplets():
    isospin = Nucleus(208, 82).isospin
    for name, factor in {"Sigma": 1, "g": 1, "T8": 1, "T3": -44 / 208, "V3": -44 / 208}.items():
        assert combination(name) @ isospin == pytest.approx(factor * combination(name))
