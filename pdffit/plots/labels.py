"""What axes call flavours, kinematics and observables."""

import re

from pdffit.plots.style import as_text
from pdffit.qcd.flavours import PARTONS, PIDS
from pdffit.qcd.kinds import KINDS

AXES = {
    "x": "$x$",
    "z": "$z$",
    "Q2": "$Q^2$ [GeV$^2$]",
    "pT": "$p_T$ [GeV]",
    "m_jj": "$m_{jj}$ [GeV]",
    "eta": r"$\eta$",
}
ASYMMETRIES = {
    "g1": "$g_1$",
    "g1/F1": "$g_1/F_1$",
    "g1c/F1c": "$g_1^c/F_1^c$",
    "A1": "$A_1$",
    "A_L": "$A_L$",
    "A_LL": "$A_{LL}$",
}
_INCLUSIVE = {"F1": "F_1", "F2": "F_2", "FL": "F_L", "xF3": "xF_3", "sigma_r": r"\sigma_r"}
OBSERVABLES = {
    **ASYMMETRIES,
    **{name: f"${tex}$" for name, tex in _INCLUSIVE.items()},
    **{
        name + "_" * ("_" in name) + quark: f"${tex}^{quark}$"
        for name, tex in _INCLUSIVE.items()
        for quark in "cb"
    },
    "sigma_nu": r"$\sigma_\nu$",
    "sigma_dimuon": r"$\sigma_{\mu\mu}$",
    "dN/dz": "$dN/dz$",
    "dsigma/dz": r"$d\sigma/dz$",
    "multiplicity": "multiplicity",
    "moment": "moment",
}


def observable(name: str, target: str | None = None, denominator: str | None = None) -> str:
    """Perhaps as a ratio between two targets. A name that we do not know stays as it is.

    >>> observable("F2c"), observable("F2", "A208Z104", "d")
    ('$F_2^c$', '$F_2$(A=208) / $F_2$(d)')
    """
    label = OBSERVABLES.get(name) or as_text(name)
    if not denominator:
        return label
    return re.sub(r"\(A([\d.]+)Z[\d.]+", r"(A=\1", f"{label}({target}) / {label}({denominator})")


def variable(kind: str) -> str:
    return "$z$" if KINDS[kind].is_timelike else "$x$"


def density(flavour: str | int, kind: str) -> str:
    """The label of x f, or of z D."""
    return f"{variable(kind)[:-1]}\\,{symbol(flavour, kind)}$"


def symbol(flavour: str | int, kind: str) -> str:
    r"""A flavour in TeX.

    >>> symbol(-2, "helicity"), symbol("T3", "unpolarised"), symbol("d+ubar", "pion")
    ('\\Delta \\bar{u}', 'T_{3}', 'D_{d+\\bar{u}}')
    """
    name = flavour if isinstance(flavour, str) else PARTONS[PIDS.tolist().index(flavour)]
    for pattern, tex in {
        "Sigma": r"\\Sigma",
        r"(\w)bar": r"\\bar{\1}",
        "([+-])$": r"^{\1}",
        r"(\d+)": r"_{\1}",
    }.items():
        name = re.sub(pattern, tex, name)
    return (
        f"D_{{{name}}}" if KINDS[kind].is_timelike else r"\Delta " * KINDS[kind].is_polarised + name
    )
