"""The distributions of any LHAPDF set."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pdffit.errors import InputError
from pdffit.formats.lhapdf import PdfSet, read_set
from pdffit.formats.sets import locate_set
from pdffit.formats.stored import read_summary
from pdffit.paths import user_path
from pdffit.qcd.flavours import PIDS, combination
from pdffit.qcd.grid import Array, log_gauss
from pdffit.qcd.kinds import KINDS
from pdffit.qcd.uncertainty import ErrorModel, with_mean
from pdffit.theory.identity import LIGHT as LIGHT_PARTONS
from pdffit.theory.identity import Identity, identify, missing_partons

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LIGHT = ("u", "d", "g", "ubar", "dbar", "s")
Flavour = str | int
Set = str | os.PathLike[str]


def listed(given: Any) -> list[Any]:
    """One name, number or set, or several.

    >>> listed("ubar"), listed(("u", 21))
    (['ubar'], ['u', 21])
    """
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


class PDF:
    """A set, given as a run folder, an LHAPDF folder or a name.

    Arrays have the members from 1 on their first axis, or the one member of a set without errors.
    With `central=True` they begin at member 0. `estimate` turns them into a value and its error.
    """

    def __init__(self, source: Set) -> None:
        located = locate_set(source := os.fspath(source))
        self.folder = (user_path(source) if user_path(source).is_dir() else located).absolute()

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"PDF({str(self.folder)!r})"

    @cached_property
    def set(self) -> PdfSet:
        return read_set(locate_set(str(self.folder)))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What the command that made the set reported; empty for a set from elsewhere."""
        return read_summary(self.folder) if (self.folder / "summary.json").is_file() else {}

    @cached_property
    def identity(self) -> Identity:
        """What its values say that it holds."""
        return identify(self.set)

    @property
    def kind(self) -> str:
        """helicity, unpolarised, pion or kaon."""
        return self.identity.kind

    @property
    def is_polarised(self) -> bool:
        return KINDS[self.kind].is_polarised

    def xf(self, flavour: Flavour, x: ArrayLike, q: float, *, central: bool = False) -> Array:
        """x f(x, Q) of a parton ("g", "ubar", 2) or a combination ("u+", "Sigma", "T3").

        Returns:
            Shape (replica, point).
        """
        return self._replicas(self.members(flavour, x, q), central)

    def moment(
        self,
        flavour: Flavour,
        x_min: float | None = None,
        x_max: float = 1.0,
        n: float = 1,
        q: float = 10.0,
        *,
        central: bool = False,
    ) -> Array:
        """∫ x^(n-1) f(x, Q) dx from x_min to x_max, shape (replica,).

        By default x_min is 0.001, or where the set begins if that is higher.
        """
        x_min = max(1e-3, self.set.x_min) if x_min is None else x_min
        return self._replicas(self.member_moments(flavour, [x_min], x_max, n, q), central)[:, 0]

    def estimate(self, values: ArrayLike) -> tuple[Array, Array]:
        """The central value and one standard deviation of any quantity, by the set's own rule.

        Args:
            values: The quantity for each member, on the first axis. A Hessian set needs them from
                member 0, as `structure_function` gives them, or `xf` and `moment` with
                `central=True`. For replicas they may also begin at member 1.
        """
        values, errors, count = np.atleast_1d(values), self.set.errors, len(self.set.headers)
        if len(values) == count:
            return errors.band(values)
        if errors.is_replicas and len(values) == self.set.replica_count > 0:
            return ErrorModel().band(with_mean(values))
        raise InputError(
            f"estimate needs a value for each of the {count} members of {self.set.name}, from "
            f"member 0, but got {len(values)}. Give xf and moment central=True."
        )

    def band(self, flavour: Flavour, x: ArrayLike, q: float) -> tuple[Array, Array]:
        """The central x f and one standard deviation, for replica and Hessian sets alike."""
        return self.estimate(self.members(flavour, x, q))

    def plot(
        self,
        q: float = 10.0,
        flavours: Flavour | Sequence[Flavour] = LIGHT,
        compare: Set | Sequence[Set] = (),
    ) -> "Figure":
        """Each flavour with its band of one standard deviation, beside those of other sets."""
        from pdffit.plots.labels import density, variable
        from pdffit.plots.panels import Curve, panels

        sets = [self, *(s if isinstance(s, PDF) else PDF(s) for s in listed(compare))]
        x = np.geomspace(max(1e-3, *(s.set.x_min for s in sets)), 1, 200)
        curves = {
            density(f, self.kind): [Curve(s.set.name, x, *s.band(f, x, q)) for s in sets]
            for f in listed(flavours)
        }
        return panels(curves, f"Q = {q:g} GeV", variable(self.kind))

    def members(self, flavour: Flavour, x: ArrayLike, q: float) -> Array:
        """`xf` of every member, from 0."""
        weights, x = combination(flavour), np.ravel(x).astype(float)
        if (
            missing_partons(self.set, LIGHT_PARTONS)
            and not np.isin(PIDS[weights != 0], self.set.pids).all()
        ):
            raise InputError(f"{self.set.name} has no {flavour}: it holds {self.identity.noun}.")
        if np.ndim(q):
            raise InputError("q must be one number.")
        for outside in x[~((x >= self.set.x_min) & (x <= 1))][:1]:
            raise InputError(f"x={outside} is outside the set: {self.set.x_min:g} to 1.")
        return self.set.xf(x, q, weights)

    def member_moments(
        self, flavour: Flavour, x_min: ArrayLike, x_max: float = 1.0, n: float = 1, q: float = 10.0
    ) -> Array:
        """`moment` of every member, from 0, for several x_min at once: shape (member, x_min)."""
        lows = np.ravel(x_min)
        if not self.set.x_min <= lows.min() <= lows.max() < x_max <= 1:
            raise InputError(
                f"x_min={lows.min()} and x_max={x_max} must increase, within "
                f"{self.set.x_min:g} to 1."
            )
        x, weights = log_gauss(
            np.concatenate([self.set.subgrids[0].x, lows, [1]]), lows.min(), x_max
        )
        return self.members(flavour, x, q) @ (
            (weights * x ** (n - 1))[:, None] * (x[:, None] > lows)
        )

    def _replicas(self, values: Array, central: bool) -> Array:
        return values if central or len(values) == 1 else self.set.errors.others(values)
