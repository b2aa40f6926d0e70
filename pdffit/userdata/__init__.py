"""The user's own data: CSV files, workbooks, HEPData tables, commondata folders and their cards."""

import logging

from pdffit.errors import InputError, suggestion
from pdffit.formats.files import is_yaml
from pdffit.formats.hepdata_blocks import is_hepdata
from pdffit.formats.sheet import read_sheet
from pdffit.measurements.catalogue import catalogue, load_dataset
from pdffit.measurements.dataset import DataSet
from pdffit.paths import user_path
from pdffit.userdata.cards import needs_a_card, read_card
from pdffit.userdata.columns import to_dataset
from pdffit.userdata.folders import read_folder
from pdffit.userdata.layout import Layout

log = logging.getLogger(__name__)


def read_template(entry: str) -> list[DataSet]:
    """A named set, or the sets in a file that may leave out the values."""
    return [load_dataset(entry)] if entry in catalogue() else read_extra(entry, template=True)


def read_extra(entry: str, template: bool = False) -> list[DataSet]:
    """The sets in a CSV file, a workbook, a card, a commondata folder or a folder of cards.

    Args:
        template: Whether values may be left out.
    """
    path = user_path(entry)
    if (path / "metadata.yaml").is_file():
        return read_folder(path)
    if not path.exists() and entry in catalogue():
        raise InputError(f"{entry} is a named set, for data.sets, and not a file.")
    if not path.exists():
        known = [*catalogue(), *map(str, path.parent.glob("*"))]
        raise InputError(f"Cannot read {path}: there is no such file.{suggestion(entry, known)}")
    if (path / "summary.json").is_file():
        raise InputError(f"{path} is a run, and holds no data.")
    if path.is_dir():
        if cards := sorted(filter(is_yaml, path.iterdir())):
            return [read_card(card, template) for card in cards]
        raise InputError(f"{path} is neither a commondata folder nor a folder of cards.")
    if is_yaml(path):
        return [read_card(path, template)]
    if is_hepdata(path):
        raise needs_a_card(path)
    if path.stem in catalogue() and not template:
        log.warning("%s has the name of one of our data sets, and takes its place.", path)
    return [to_dataset(path.stem, read_sheet(path, ("value", "observable")), Layout(), template)]
