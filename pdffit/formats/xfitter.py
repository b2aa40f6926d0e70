"""xFitter's data files: Fortran namelists that describe the table, and then its rows."""

import re

_END = r"(?im)^ *&End\b.*"
_IMPLIED = {"reduced": 1, "e polarity": 0, "e charge": 0}
"""What our observables are, unless a column says otherwise."""
_LEPTONS = {1.0: "e+", -1.0: "e-"}


def is_xfitter(text: str) -> bool:
    return re.search(r"(?im)^ *&Data\b", text) is not None


def as_plain_table(text: str) -> tuple[str, tuple[str, ...]]:
    """Its ColumnName and its rows, on the same lines; and the columns that CInfo adds to them."""
    *namelists, body = re.split(_END, text)
    head = "".join(namelists)
    constants = {}
    for name, cell in zip(_listed("CInfo", head), _listed("DataInfo", head), strict=False):
        number = float(cell) if re.fullmatch(r"[-+]?\d+\.?\d*([eE][-+]?\d+)?", cell) else None
        if name == "e charge" and number in _LEPTONS:
            constants["lepton"] = _LEPTONS[number or 0]
        elif name not in _IMPLIED or number != _IMPLIED[name]:
            constants[name] = cell
    header = " ".join(f'"{name}"' for name in (*constants, *_listed("ColumnName", head)))
    start = "".join(f"{cell} " for cell in constants.values())
    rows = [start + row if re.match(r"\s*[-+.\d]", row) else "" for row in body.split("\n")]
    return "\n" * head.count("\n") + header + "\n".join(rows), tuple(constants)


def _listed(key: str, namelist: str) -> list[str]:
    """The quoted words or the numbers of a key."""
    entry = r"""["']([^"'\n]*)["']|([-+.\d][-+.\deEdD]*)"""
    found = re.search(rf"(?im)^ *{key}\s*=((?:\s*(?:{entry})\s*,?)+)", namelist)
    return [word or number for word, number in re.findall(entry, found[1] if found else "")]
