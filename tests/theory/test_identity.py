"""Sets are known by their values, whatever their labels say."""

import numpy as np
import pytest

import pdffit
from pdffit.compose import load_config
from pdffit.distributions.fragmentation import Kaon, Pion
from pdffit.errors import InputError
from pdffit.formats.lhapdf import read_set
from pdffit.qcd.flavours import CONJUGATE, ISOSPIN_PARTNER, PIDS
from pdffit.qcd.grid import GRID, Z_GRID
from pdffit.qcd.nuclei import Nucleus
from pdffit.theory.identity import identify
from pdffit.theory.inputs import OUR_SETS, read_input
from tests.sets import write
from tests.toys import fragmentation as pion
from tests.toys import helicity, unpolarised

THEORY = load_config().theory
LEAD = Nucleus.parse("Pb208")


def kaon(z):
    return pion(z) * np.array([0.2, 0.2, 0.1, 0.3, 0.15, 0.2, 2.5, 0.5, 0.5, 0.4, 0.4])[:, None]


def lead(x):
    return LEAD.isospin @ unpolarised(x)


def pion_pdfs(x):
    xf = unpolarised(x)
    xf[3], xf[2], xf[1] = 2 * [xf[4] + 1.875 * np.sqrt(x) * x * (1 - x) * 2] + [xf[4]]
    return xf


@pytest.mark.parametrize(
    ("xf", "label", "kind"),
    [
        (unpolarised, {"Particle": 211, "SetType": "fragfn"}, "unpolarised"),
        (unpolarised, {"Polarized": True}, "unpolarised"),
        (helicity, {"Particle": 2212}, "helicity"),
        (pion, {"Particle": 2212}, "pion"),
        (kaon, {"Particle": 211}, "kaon"),
    ],
)
def test_a_wrong_label_does_not_matter(tmp_path, xf, label, kind):
    folder = write(tmp_path / "set", xf, label)
    assert read_input("key", str(folder), kind, THEORY).kind == kind
    for other in {"unpolarised", "helicity", "pion", "kaon"} - {kind}:
        with pytest.raises(InputError, match="key=set must hold"):
            read_input("key", str(folder), other, THEORY)


@pytest.mark.parametrize(
    ("xf", "particle", "role", "found"),
    [
        (lambda z: pion(z)[CONJUGATE], 211, "pion", "negative hadron"),
        (lambda z: kaon(z)[CONJUGATE], 321, "kaon", "negative hadron"),
        (lambda z: pion(z) + pion(z)[CONJUGATE], 211, "pion", "sum of charges"),
        (lambda z: pion(z) + kaon(z), 321, "kaon", "all charged hadrons"),
        (lambda z: pion(z) + kaon(z), 211, "pion", "all charged hadrons"),
        (lead, 2212, "unpolarised", "a nucleus that it does not name.* 1.39 for u"),
        (lead, 2212, "nuclear", "Particle: 1000822080"),
        (lead, 1000822080, "unpolarised", "the PDFs of Pb208"),
        (lead, 1000060120, "nuclear", "does not name"),
        (lambda x: unpolarised(x)[ISOSPIN_PARTNER], 2212, "unpolarised", "the neutron's"),
        (lambda x: unpolarised(x)[CONJUGATE], 2212, "unpolarised", "-2.00 for u"),
        (lambda x: unpolarised(x) / 2, 2212, "unpolarised", "momentum 0.50"),
        (lambda x: unpolarised(x) / 2, 2212, "helicity", "momentum 0.50"),
        (pion_pdfs, 211, "pion", "no nucleon's PDFs"),
        (lambda x: helicity(x)[ISOSPIN_PARTNER], 2212, "helicity", "the neutron's helicity"),
    ],
)
def test_what_a_role_does_not_need_is_refused(tmp_path, xf, particle, role, found):
    folder = write(tmp_path / "set", xf, {"Particle": particle})
    with pytest.raises(InputError, match=found):
        read_input("key", str(folder), role, THEORY)


def test_missing_partons(tmp_path):
    quarks = write(tmp_path / "quarks", helicity, pids=[21, 1, 2, 3])
    light = write(tmp_path / "light", pion, {"SetType": "fragfn"}, pids=PIDS[:7])
    late = write(tmp_path / "late", unpolarised, q=(3, 10, 100), pids=PIDS[:7])
    for folder, role, message in [
        (quarks, "helicity", "without dbar, ubar, sbar"),
        (light, "pion", "without c, cbar, b, bbar"),
        (late, "unpolarised", "lacks c, cbar, which are active at 3 GeV"),
    ]:
        with pytest.raises(InputError, match=message):
            read_input("key", str(folder), role, THEORY)
    with pytest.raises(InputError, match=r"has no u\+"):
        pdffit.load(quarks).xf("u+", 0.1, 2.0)


@pytest.mark.parametrize("x_min", [1e-4, 1e-3, 1e-2])
def test_a_short_grid_still_tells_the_proton_from_lead(tmp_path, x_min):
    x = np.geomspace(x_min, 1, 50)
    proton = identify(read_set(write(tmp_path / "p", unpolarised, x=x)))
    nucleus = identify(read_set(write(tmp_path / "mine_Pb208", lead, x=x)))
    assert proton.is_usable and nucleus.is_usable
    assert (proton.nucleus.a, nucleus.nucleus) == (1, LEAD)


@pytest.mark.parametrize("fit", [Pion, Kaon])
def test_any_shape_in_our_basis_passes_and_its_conjugate_does_not(tmp_path, fit):
    """Fits to few data, or short ones, can favour the wrong parton."""
    rng, ours = np.random.default_rng(0), {"SetDesc": "fitted to 9 points with pdffit 1.0"}
    for k in range(10):
        sizes, powers = rng.uniform(0.05, 1, (7, 1)), rng.uniform(1, 4, (7, 1))
        xf = fit.to_partons @ (sizes * (1 - Z_GRID.x) ** powers)
        plus, minus = (
            identify(read_set(write(tmp_path / f"{name}{k}", lambda _, v=v: v, ours, Z_GRID.x)))
            for name, v in [("plus", xf), ("minus", xf[CONJUGATE])]
        )
        assert (plus.kind, plus.is_usable) == (fit.kind, True)
        assert "negative hadron" in minus.noun


@pytest.mark.parametrize("method", ["faithful", "published"])
@pytest.mark.parametrize("name", OUR_SETS)
def test_our_shipped_fits_pass_and_have_the_theory_of_their_experiment(tmp_path, name, method):
    theory = load_config(name.removeprefix("pdffit_"), {"method": method}).theory
    source = read_input("key", name, OUR_SETS[name], theory)
    assert not source.own.differences(theory)
    x = Z_GRID.x if source.q > 1 else GRID.x
    found = identify(read_set(write(tmp_path / "set", lambda _: source.bound_in([1])[0, 0], x=x)))
    assert (found.kind, found.is_usable) == (OUR_SETS[name], True)
