import os
from pathlib import Path

import hypothesis
import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits

import pdffit
from pdffit.formats.lhapdf import Subgrid, write_set
from pdffit.qcd.grid import Grid
from tests.small import SMALL, build
from tests.toys import TOYS

SHARED = Path(__file__).parents[2] / "shared"

hypothesis.settings.register_profile(
    "seeded", derandomize=True, max_examples=30, deadline=None, database=None
)
hypothesis.settings.load_profile("seeded")
torch.set_num_threads(1)
threadpool_limits(1)  # idle BLAS threads spin, and take the core of the other test process
os.environ.setdefault("OMP_NUM_THREADS", "1")  # likewise in the programs that tests start


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """A cache of our own, and an empty mirror in place of the network."""
    base = tmp_path_factory.getbasetemp()
    of_all_processes = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ["PDFFIT_CACHE"] = str(of_all_processes / "cache")
    os.environ["PDFFIT_MIRROR"] = str(tmp_path_factory.mktemp("mirror"))
    os.environ.pop("LHAPDF_DATA_PATH", None)
    os.environ.pop("LHAPATH", None)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference files in ../shared")
    return SHARED


@pytest.fixture
def mirror(shared, monkeypatch):
    monkeypatch.setenv("PDFFIT_MIRROR", str(shared / "mirror"))


@pytest.fixture(scope="session")
def small():
    """The theory and the training problem of a few sets of each process."""
    return build()


@pytest.fixture(scope="session")
def small_fit(tmp_path_factory):
    return pdffit.fit("quick", **SMALL, replicas=4, output=tmp_path_factory.mktemp("fit"))


@pytest.fixture
def toy_set(tmp_path):
    """Writes an LHAPDF set of toy distributions, times each factor, the same at every scale."""

    def write(kind="helicity", factors=(0.9, 1.1), name="toy", x=Grid(1e-7, 120).x):  # noqa: B008
        values = np.einsum("m,px,q->mxqp", factors, TOYS[kind](x), np.ones(4))
        grids = [
            Subgrid(x, np.array([1.0, 2, 3, 5]), values),
            Subgrid(x, np.array([5.0, 10, 50, 100]), values),
        ]
        write_set(tmp_path / name, {"SetDesc": "A toy"}, grids, [{}] * len(factors))
        return tmp_path / name

    return write
