"""Units as tables write them: GEV**2, (GeV/c)², pb, PCT or 10^-3."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    """size × nb^area × GeV^energy."""

    size: float = 1.0
    area: int = 0
    energy: int = 0

    @property
    def dimension(self) -> tuple[int, int]:
        return self.area, self.energy


_NAMED = {
    **dict.fromkeys(("%", "pct", "percent"), Unit(1e-2)),
    **dict.fromkeys(("‰", "permille", "permil"), Unit(1e-3)),
    "ppm": Unit(1e-6),
    **{f"{prefix}ev": Unit(10.0**power, 0, 1) for prefix, power in (("m", -3), ("g", 0), ("t", 3))},
    **{
        f"{prefix}b": Unit(10.0**power, 1)
        for prefix, power in {"f": -6, "p": -3, "n": 0, "mu": 3, "u": 3, "m": 6}.items()
    },
    "cm^2": Unit(1e33, 1),
}
_FACTOR = re.compile(
    r"\s*(?P<operator>[*/]?)\s*(?:(?:10\^|1e)(?P<exponent>[-+]?\d\d?)|(?P<number>0\.0*1|1(?:\.0)?)"
    rf"|(?P<name>{'|'.join(map(re.escape, _NAMED))})(?:\^?(?P<power>-?\d))?)(?![a-z\d.])"
)
_RESPELT = {
    r"\\(mathrm|textrm|text|rm)|[${}]|\\[,; ]|\\(?=%)": "",
    r"\\mu ?|[µμ]": "mu",
    r"\*\*": "^",
    "²": "^2",
    "−": "-",
    "cm2": "cm^2",
    "per (?=cent|mil)": "per",
    r"/ ?(c(\^?\d)?|nucleon)(?![a-z])": "",  # c = 1, and all our observables are per nucleon
    r"\((-?\w+(\^\d)?)\)": r"\1",
    r"^\s*(none|dimensionless|-)\s*$": "",
}
_SCALE_FACTOR = re.compile(
    r"10 ?(\^|\*\*|[⁻²³⁴])|(?<![\w.])1e[-+]?\d|(?<![a-z])(x|×|\*|/|times) ?(10|0\.0*1)"
    r"|(?<![\w.])100+ ?[x×*]|multiplied|divided|scaled by|per ?mil|ppm|‰",
    re.IGNORECASE,
)


def parse_unit(text: str) -> Unit | None:
    """None unless all of the text is understood. So is "x100", which may multiply or divide.

    >>> parse_unit("PB/(GeV/$c$)"), parse_unit("x100")
    (Unit(size=0.001, area=1, energy=-1), None)
    """
    text = text.lower()
    for old, new in _RESPELT.items():
        text = re.sub(old, new, text)
    text, unit = text.strip(), Unit()
    if text.startswith(("*", "/")):
        return None
    while text:
        if not (match := _FACTOR.match(text)):
            return None
        number = Unit(float(match["number"] or f"1e{match['exponent'] or 0}"))
        size, area, energy = _NAMED.get(match["name"], number)
        power = int(match["power"] or 1) * (-1 if match["operator"] == "/" else 1)
        unit = Unit(unit.size * size**power, unit.area + area * power, unit.energy + energy * power)
        text = text[match.end() :]
    return unit


def split_units(header: str) -> tuple[str, str]:
    """A name and its units. Square brackets always hold units, and round ones if they are known.

    >>> split_units("Q2 (GeV/c)^2"), split_units("F2(R=0)"), split_units("g1 [furlong]")
    (('Q2', '(GeV/c)^2'), ('F2(R=0)', ''), ('g1', 'furlong'))
    """
    if match := re.fullmatch(r"(.*?)\s*\$?\[([^]]*)\]\$?", header):
        return match[1], match[2].strip()
    for opening in re.finditer(r"(?<=.)\(", header):
        name, rest = header[: opening.start()].strip(), header[opening.start() :]
        for units in (rest[1:].removesuffix(")"), rest):
            if parse_unit(units) not in (None, Unit()):
                return name, units
    return header, ""


def mentions_a_scale_factor(text: str) -> bool:
    """
    >>> mentions_a_scale_factor("A1 (x100)"), mentions_a_scale_factor("sys_100")
    (True, False)
    """
    return _SCALE_FACTOR.search(text.replace("_", " ")) is not None
