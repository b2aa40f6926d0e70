"""The two layouts of a HEPData table, YAML and CSV, as the same blocks of text."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pdffit.errors import InputError
from pdffit.formats.files import is_yaml, read_text, read_yaml
from pdffit.formats.sheet import COMMENT, WHERE, cell_frame, csv_rows
from pdffit.formats.units import split_units
from pdffit.formats.workbook import is_workbook

Rows = list[tuple[int, list[str]]]
_KINDS: dict[type, str] = {dict: "a mapping", list: "a list", str: "a number or a text"}


class Block(NamedTuple):
    """One dependent variable, at one value of each qualifier. Headers are "NAME [UNITS]".

    Attributes:
        places: The file and the row or point of each value, for messages.
        independent: The header and the cells of each variable, then of its LOW and HIGH, if any.
        errors: Under "LABEL +" and "LABEL -".
    """

    header: str
    qualifiers: dict[str, str]
    places: list[str]
    values: list[str]
    independent: list[tuple[str, list[str]]]
    errors: dict[str, list[str]]


def is_hepdata(path: Path) -> bool:
    """Whether a table is HEPData's, as opposed to a plain one."""
    return is_yaml(path) or (not is_workbook(path) and is_hepdata_csv(read_text(path)))


def is_hepdata_csv(text: str) -> bool:
    return re.search(r'(?m)^"?#: ', text[:100_000]) is not None


def read_blocks(path: Path) -> list[Block]:
    return list(_yaml_blocks(path) if is_yaml(path) else csv_blocks(read_text(path), path))


def _entry(node: Any, key: str, kind: type, where: str, default: Any = None) -> Any:
    """The entry of a YAML mapping. One that has no default must be there."""
    if not isinstance(node, dict):
        raise InputError(f"{where} must be a mapping with the key '{key}', as in HEPData's tables.")
    if (entry := node.get(key)) is None:
        if default is None:
            raise InputError(f"{where} lacks the key '{key}', which HEPData's tables have.")
        return default
    if kind is str and not isinstance(entry, dict | list):
        return str(entry).strip()
    if not isinstance(entry, kind):
        raise InputError(f"{where}: '{key}' must be {_KINDS[kind]}, as in HEPData's tables.")
    return entry


def _header(node: Any, where: str) -> str:
    name, units = _entry(node, "name", str, where), _entry(node, "units", str, where, "")
    return f"{name} [{units}]" if units else name


def _yaml_variables(table: Any, key: str, path: Path) -> Iterator[tuple[str, list[Any], Any]]:
    for number, variable in enumerate(_entry(table, key, list, str(path)), 1):
        where = f"{path}, entry {number} of {key}"
        if (
            "title" in (heading := _entry(variable, "header", dict, where))
            and "name" not in heading
        ):
            raise InputError(
                f"{path} has the MAP collaboration's layout, whose errors differ in meaning from "
                "HEPData's. `pdffit list` shows their data sets; put any other in a CSV file."
            )
        header = _header(heading, f"{where}: its header")
        yield header, _entry(variable, "values", list, where), variable


def _yaml_blocks(path: Path) -> Iterator[Block]:
    table = read_yaml(path)
    independent = [
        column
        for header, entries, _ in _yaml_variables(table, "independent_variables", path)
        for column in _yaml_bins(header, entries, path)
    ]
    for header, entries, variable in _yaml_variables(table, "dependent_variables", path):
        for name, cells in independent:
            if len(cells) != len(entries):
                raise InputError(
                    f"{path} has {len(entries)} values of {header}, but {len(cells)} of {name}."
                )
        where, qualifiers = f"{path}: a qualifier of {header}", dict[str, str]()
        for qualifier in _entry(variable, "qualifiers", list, f"{path}, {header}", []):
            # HEPData's CSV has only the first of two qualifiers of one name.
            cell = _entry(qualifier, "value", str, where, "")
            qualifiers.setdefault(_header(qualifier, where), cell)
        places = [f"{path}, point {k + 1}" for k in range(len(entries))]
        points = list(zip(entries, places, strict=True))
        values = [_entry(entry, "value", str, place, "") for entry, place in points]
        errors = [_yaml_errors(*point) for point in points]
        names = dict.fromkeys(name for point in errors for name in point)
        by_name = {name: [point.get(name, "0") for point in errors] for name in names}
        yield Block(header, qualifiers, places, values, independent, by_name)


def _yaml_bins(header: str, entries: list[Any], path: Path) -> list[tuple[str, list[str]]]:
    rows = []
    for number, entry in enumerate(entries, 1):
        where = f"{path}, point {number} of {header}"
        low, high = (_entry(entry, key, str, where, "") for key in ("low", "high"))
        value = _entry(entry, "value", str, where, f"{low} TO {high}" if low and high else None)
        rows.append((value, low or value, high or value))
    values, lows, highs = ([row[k] for row in rows] for k in range(3))
    edges = [(_edge(header, "LOW"), lows), (_edge(header, "HIGH"), highs)]
    return [(header, values), *edges * (lows != highs)]


def _edge(header: str, side: str) -> str:
    name, units = split_units(header)
    return f"{name} {side} [{units}]" if header.endswith("]") else f"{header} {side}"


def _yaml_errors(point: Any, place: str) -> dict[str, str]:
    errors = _entry(point, "errors", list, place, [])
    labels = [_entry(error, "label", str, f"{place}: an error", "error") for error in errors]
    cells: dict[str, str] = {}
    for label, error in zip(_distinct(labels), errors, strict=True):
        where = f"{place}: the error '{label}'"
        if "asymerror" in error:
            sides = _entry(error, "asymerror", dict, where)
            plus, minus = (_entry(sides, side, str, where) for side in ("plus", "minus"))
        else:
            plus = _entry(error, "symerror", str, where).lstrip("+±")
            minus = f"-{plus}".removeprefix("--") if plus else ""
        cells |= {f"{label} +": plus, f"{label} -": minus}
    return cells


def _distinct(labels: list[str]) -> list[str]:
    """Labels that come more than once are numbered from _1, as in HEPData's CSV."""
    counts, seen, numbered = Counter(labels), Counter[str](), []
    for label in labels:
        seen[label] += 1
        numbered.append(f"{label}_{seen[label]}" if counts[label] > 1 else label)
    return numbered


def csv_blocks(text: str, path: Path) -> Iterator[Block]:
    """Each block is its qualifiers, as "#:" rows, then a header and the points."""
    description = r'(?ms)^"?#: description:.*?(?=^"?#: data_file:)'  # any text, on any lines
    text = re.sub(description, lambda match: "\n" * match[0].count("\n"), text)
    # Error columns come in pairs, "LABEL +" then "LABEL -", with the separator between them.
    between = re.search(r'\S \+"?([,;\t])', text) or re.search(r"(?m)^[^#\n].*?([;\t])", text)
    separator = between[1] if between else ","
    groups: list[tuple[dict[str, list[str]], Rows]] = []
    for line, cells in (row for row in csv_rows(text, separator, path) if any(row[1])):
        rows = groups[-1][1] if groups else []
        if cells[0].startswith("#:"):
            if rows or not groups:
                groups.append(({}, []))
            groups[-1][0].update(_csv_qualifier(cells))
        elif rows and (cells[0] == rows[0][1][0] or any(c.endswith(" +") for c in cells)):
            groups.append(({}, [(line, cells)]))  # a block without qualifiers
        elif groups and not COMMENT.match(cells[0]) and (rows or sum(map(bool, cells)) > 1):
            rows.append((line, cells))
    for qualifiers, rows in groups:
        if rows:
            yield from _csv_variables(qualifiers, rows, path)


def _csv_qualifier(cells: list[str]) -> dict[str, list[str]]:
    # Some programs change the separator of the table, and leave that of the comments.
    name, *values = cells if any(cells[1:]) else cells[0].split(",")
    is_metadata = re.search(r":( |$)", name[2:])
    return {} if is_metadata or not any(values) else {name[2:].strip(): [v for v in values if v]}


def _csv_variables(qualifiers: dict[str, list[str]], rows: Rows, path: Path) -> Iterator[Block]:
    """A header has the independent variables, then each dependent one before its errors."""
    (line, headers), *points = rows
    where = f"{path}, row {line}"
    frame = cell_frame(path, headers, points)
    variables: list[tuple[str, list[str], list[tuple[str, list[str]]]]] = []
    for k, header in enumerate(frame.columns[1:], 1):
        cells = frame.iloc[:, k].tolist()
        if variables and header.endswith((" +", " -")):
            variables[-1][2].append((header, cells))
        elif edge := re.fullmatch(r"(.*) (LOW|HIGH)", header):
            variables.append((_edge(*edge.groups()), cells, []))
        elif header:
            variables.append((header, cells, []))
    with_errors = [k for k, (*_, errors) in enumerate(variables) if errors]
    first = min(with_errors, default=len(variables) - 1)
    independent = [(header, cells) for header, cells, _ in variables[:first]]
    if with_errors and len(dict(independent)) < first:
        repeated = Counter(header for header, _ in independent).most_common(1)[0][0]
        raise InputError(f"{where} has two columns '{repeated}'.")
    dependent = variables[first:]
    for k, (header, cells, errors) in enumerate(dependent):
        own, pairs = {}, _pairs(errors, where)
        for name, values in qualifiers.items():
            if len(with_errors) > 1 and len(values) != len(dependent):
                raise InputError(
                    f"{where} has {len(dependent)} dependent variables, but {len(values)} values "
                    f"of {name}. Use the table's YAML."
                )
            is_one_each = len(values) == len(dependent)
            own[name] = values[k] if is_one_each else ",".join(values)  # HEPData quotes no comma
        yield Block(header, own, frame[WHERE].tolist(), cells, independent, pairs)


def _pairs(errors: list[tuple[str, list[str]]], where: str) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for side in "+-":
        own = [(header[:-2], cells) for header, cells in errors if header.endswith(side)]
        labels = _distinct([label for label, _ in own])
        pairs |= {f"{label} {side}": cells for label, (_, cells) in zip(labels, own, strict=True)}
    for name in pairs:
        if not {f"{name[:-1]}{side}" for side in "+-"} <= set(pairs):
            raise InputError(f"{where} has the error '{name}' without its other side.")
    return pairs
