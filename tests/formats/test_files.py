from pathlib import Path

import pytest

from pdffit.errors import InputError
from pdffit.formats.files import check_new, new_folder, read_settings


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_working_directory_as_output():
    with new_folder(".", "name") as (draft, _):
        (draft / "summary.json").touch()
    assert list(Path().iterdir()) == [Path("summary.json")]


@pytest.mark.parametrize("output", [None, "runs/mine"])
def test_an_interrupted_command_leaves_no_folder(output):
    with pytest.raises(KeyboardInterrupt), new_folder(output, "name") as (draft, _):
        (draft / "summary.json").touch()
        raise KeyboardInterrupt
    assert not list(Path("runs").iterdir())


def test_the_job_that_ends_second_overwrites_nothing():
    with pytest.raises(InputError, match="never overwritten"), new_folder("a", "") as (second, _):
        (second / "summary.json").write_text("second")
        with new_folder("a", "") as (first, _):
            (first / "summary.json").write_text("first")
    assert [path.read_text() for path in Path("a").iterdir()] == ["first"]


@pytest.mark.parametrize("output", [None, "runs/a/b"])
def test_an_output_that_cannot_be_made_is_refused_at_once(output):
    check_new(output)
    assert not list(Path().iterdir())
    Path("runs").touch()
    with pytest.raises(InputError, match=r"output=runs.* cannot be created: Not a directory"):
        check_new(output)


def test_bad_yaml_is_named_by_its_line():
    Path("card.yaml").write_text("table: a.csv\ncolumns:\n\tx: X\n")
    with pytest.raises(InputError, match=r"^card.yaml is not valid YAML: line 3: .*\\t"):
        read_settings(Path("card.yaml"))
