from pathlib import Path

import pytest

from pdffit.compose import load_config
from pdffit.errors import InputError
from pdffit.formats.files import check_new, new_folder, read_settings, read_yaml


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


@pytest.mark.parametrize("read", [read_settings, read_yaml])
@pytest.mark.parametrize("level", ["[*a{0}, *a{0}, *a{0}]", "{{<<: [*a{0}, *a{0}, *a{0}]}}"])
def test_anchors_may_not_expand_beyond_the_size_limit(read, level):
    lines = ["a0: &a0 {x: 1}", *(f"a{k + 1}: &a{k + 1} {level.format(k)}" for k in range(40))]
    for text in ("\n".join(lines), "a: &a [*a]"):
        Path("mine.yaml").write_text(text)
        with pytest.raises(InputError, match=r"mine\.yaml grows beyond the limit"):
            read(Path("mine.yaml"))
    Path("mine.yaml").write_text("a: &a [1, 2]\nb: *a")
    assert read(Path("mine.yaml")) == {"a": [1, 2], "b": [1, 2]}


def test_whole_numbers_may_have_an_exponent():
    Path("mine.yaml").write_text("training: {epochs: 2e4}\nreplicas: 1.0e+1\n")
    config = load_config(settings={"config": "mine.yaml", "model.network.hidden": "[1e1,5]"})
    assert (config.training.epochs, config.replicas) == (20_000, 10)
    assert config.model.network.hidden == [10, 5]
    for epochs in ("1e4", 1e4):
        assert load_config(settings={"training.epochs": epochs}).training.epochs == 10_000
    with pytest.raises(InputError, match=r"training\.epochs"):
        load_config(settings={"training.epochs": "1.5e0"})
