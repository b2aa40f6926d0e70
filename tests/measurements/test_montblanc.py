import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats import downloads
from pdffit.measurements.catalogue import load_dataset
from pdffit.measurements.covariance import chi2
from pdffit.measurements.data import Data
from pdffit.measurements.dataset import DataSet
from pdffit.measurements.montblanc import read_map
from pdffit.theory.selection import select_data


@pytest.mark.parametrize(
    ("experiment", "sia", "sidis"), [("pion_nlo", 377, 322), ("kaon_nnlo", 339, 320)]
)
def test_points_of_table_1(mirror, experiment, sia, sidis):
    data = select_data(load_config(experiment))
    assert data.points.process.value_counts().to_dict() == {"sia": sia, "sidis": sidis}
    assert len(select_data(load_config(experiment, {"data.processes": ["sia"]})).values) == sia


@pytest.mark.parametrize(("share", "suffix"), [(0.8, "_DECORR"), (0.0, "_UNC")])
def test_correlation_models_are_the_authors_files(mirror, shared, share, suffix):
    """They round the errors to two or three digits."""
    (path,) = (shared / "mirror").glob(f"github/*/MontBlanc/*/data/COMPASS_PI_PLUS{suffix}.yaml")
    ours = Data([load_dataset("COMPASS_PI_PLUS").partly_correlated(share)]).covariance()
    np.testing.assert_allclose(ours, Data([read_map(path, "sidis", {})]).covariance(), rtol=5e-3)


@pytest.mark.parametrize("experiment", ["pion_nlo", "kaon_nlo"])
def test_systematics_of_fragmentation_data_follow_t0(mirror, experiment):
    for dataset in select_data(load_config(experiment)).sets:
        follows = dataset.multiplicative[dataset.correlations != "UNCORR"]
        assert (follows != dataset.name.startswith("HERMES")).all(), dataset.name


def test_a_correlated_share_of_the_value_leaves_no_bias(tmp_path):
    """200 measurements of 1, with 5% noise and a 5% systematic that is labelled additive."""
    values = 1 + 0.05 * np.random.default_rng(0).normal(size=200)
    table = pd.DataFrame({"observable": "dN/dz", "hadron": "pi+-", "value": values})
    path = tmp_path / "mine.csv"
    table.assign(sqrt_s=91.2, z=0.3, stat=0.05, corr="5%").to_csv(path, index=False)

    def fitted(patterns):
        settings = {"data": {"sets": [], "multiplicative": patterns}, "extra_data": [path]}
        covariance = select_data(load_config("pion_nlo", settings)).covariance(t0=np.ones(200))
        weights = np.linalg.solve(covariance, np.ones(200))
        return weights @ values / weights.sum()

    assert fitted([]) < 0.75
    assert fitted(["mine"]) == pytest.approx(values.mean())
    with pytest.raises(InputError, match=r"data\.multiplicative: 'yours' matches no data set"):
        fitted(["yours"])


def test_chi2_of_mappdfpol(mirror, shared):
    """Its predictions give its χ² with our covariance, which for HERMES is in the `add` errors."""
    theory = pd.read_csv(shared / "reference/polarised/mappdfpol10_nlo_predictions.csv")
    for name, expected in {
        "HERMES_2018_A1P_PI_PLUS": 1.9025,
        "COMPASS_A1P_KA_MINUS": 0.72885,
    }.items():
        data = Data([load_dataset(name)])
        residuals = theory[theory.dataset == name].theory.to_numpy() - data.values
        assert chi2(residuals, data.covariance()) == pytest.approx(expected, rel=0.05)


def test_pinned_errors_give_the_chi2_of_all_rows():
    rng = np.random.default_rng(0)
    errors, keep = rng.normal(size=(8, 3)), np.arange(8) > 2
    kinds = np.array(["UNCORR", "CORR", "CORR"])
    whole = DataSet(
        "a",
        "sia",
        pd.DataFrame({"z": range(8)}),
        np.ones(8),
        errors,
        np.zeros(3, bool),
        kinds,
        8,
        np.zeros((8, 3), bool),
    )
    residuals = rng.normal(size=8) * keep
    pinned = Data([whole.select(keep)]).covariance(pinned=True)
    assert 5 * chi2(residuals[keep], pinned) == pytest.approx(
        8 * chi2(residuals, Data([whole]).covariance())
    )


@pytest.fixture
def served(tmp_path, monkeypatch):
    """One pinned file, on a server of our own."""
    key = "owner/repo/commit/data/a.yaml"
    (path := tmp_path / "github" / key).parent.mkdir(parents=True)
    path.write_text("whole")
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "github")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(downloads, "URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(downloads, "checksums", lambda: {key: hashlib.sha256(b"whole").hexdigest()})
    monkeypatch.setenv("PDFFIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PDFFIT_MIRROR")
    yield path
    server.shutdown()
    server.server_close()


def test_a_damaged_download_is_never_cached(served, tmp_path):
    served.write_text("cut")
    with pytest.raises(InputError, match="arrived damaged"):
        downloads.download("owner/repo", "a.yaml")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    served.write_text("whole")
    downloads.download("owner/repo", "a.yaml").write_text("damaged later")
    assert downloads.download("owner/repo", "a.yaml").read_text() == "whole"
    served.unlink()
    assert downloads.download("owner/repo", "a.yaml").read_text() == "whole"


def test_one_message_says_where_a_missing_file_goes(served, tmp_path, monkeypatch):
    served.unlink()
    with pytest.raises(
        InputError, match=r"a\.yaml.*PDFFIT_MIRROR=DIR.*DIR/github/owner/repo/commit"
    ):
        downloads.download("owner/repo", "a.yaml")
    monkeypatch.setenv("PDFFIT_MIRROR", str(tmp_path))
    with pytest.raises(InputError, match="PDFFIT_MIRROR has no"):
        downloads.download("owner/repo", "a.yaml")
    served.write_text("cut")
    with pytest.raises(InputError, match="is damaged"):
        downloads.download("owner/repo", "a.yaml")


def test_jobs_share_one_download(served, tmp_path, monkeypatch):
    with ThreadPoolExecutor(4) as pool:
        (path,) = set(pool.map(downloads.download, ["owner/repo"] * 4, ["a.yaml"] * 4))
    assert path.read_text() == "whole" and list(path.parent.iterdir()) == [path]
    assert path.stat().st_mode == served.stat().st_mode  # as open to a group as any new file
    monkeypatch.setenv("PDFFIT_CACHE", str(served))
    with pytest.raises(InputError, match="PDFFIT_CACHE names another folder"):
        downloads.download("owner/repo", "a.yaml")
