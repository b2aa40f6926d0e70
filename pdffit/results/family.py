"""The sets of a run as one ensemble, and the sets that are derived from its replicas."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from pdffit.errors import InputError
from pdffit.formats.files import FORMAT_VERSION, new_folder, write_arrays
from pdffit.formats.lhapdf import PdfSet, read_set, write_set
from pdffit.formats.sets import locate_sets, set_name
from pdffit.paths import user_path
from pdffit.qcd.grid import Array
from pdffit.qcd.uncertainty import ErrorModel, with_mean
from pdffit.results.folder import write_summary
from pdffit.results.pdf import PDF
from pdffit.results.provenance import Provenance
from pdffit.theory.inputs import BOUND_PROTONS, InputSet, read_bound_protons
from pdffit.theory.own import has_varying_theory, is_of_theory

KEPT_BYTES = 2e9
"""Sets beyond this are read whenever they are needed: 1,000 replicas of all nuclei take 13 GB."""


@dataclass(frozen=True, eq=False)
class Recipe:
    """New members from replicas.

    Attributes:
        members: From an array with the replicas on its first axis, to one with the members.
        headers: Those of the members.
    """

    members: Callable[[Array], Array]
    headers: list[dict[str, Any]]
    error_type: str

    @classmethod
    def chosen(cls, pdf: PdfSet, positions: Array) -> "Recipe":
        return cls(lambda xf: xf[positions], [pdf.headers[k + 1] for k in positions], "replicas")

    @classmethod
    def hessian(cls, weights: Array) -> "Recipe":
        """From weights of shape (member, replica)."""
        return cls(partial(np.tensordot, weights, axes=1), [{}] * len(weights), "symmhessian")

    def write_set(self, folder: Path, parent: PdfSet, method: str) -> None:
        grids = [replace(grid, xf=parent.errors.others(grid.xf)) for grid in parent.subgrids]
        central = None if self.error_type == "replicas" else [g.xf.mean(axis=0) for g in grids]
        description = f"{method} by pdffit, from {parent.name}: {parent.info.get('SetDesc', '')}"
        # Member 0 is written anew, so what its header says of the set's theory goes to the .info.
        own = {key: value for key, value in parent.headers[0].items() if is_of_theory(key)}
        info = {key: value for key, value in (parent.info | own).items() if key != "ErrorConfLevel"}
        info |= {"SetDesc": description, "SetIndex": 0, "ErrorType": self.error_type}
        headers = [{k: parent.info[k] for k in own if k in parent.info} | h for h in self.headers]
        headers = headers if central is None else self.headers
        derived = [replace(grid, xf=self.members(grid.xf)) for grid in grids]
        write_set(folder, info, derived, headers, central)

    def bound_protons(self, parent: InputSet) -> InputSet:
        xf = self.members(parent.xf[1:])
        xf = with_mean(xf) if self.error_type == "replicas" else np.concatenate([parent.xf[:1], xf])
        return replace(parent, xf=xf, errors=ErrorModel(self.error_type))


class Family:
    """The Monte Carlo sets of a run, or one from elsewhere. Iterating gives each of them.

    Attributes:
        name: What the names of the sets begin with.
        first: The set that stands for all.
        bound_protons: Those of a run with nuclei.
    """

    def __init__(self, sources: Sequence[str]) -> None:
        if len(sources) != 1:
            raise InputError(
                f"This command takes one run or set, not {len(sources)}. See `pdffit --help`."
            )
        (self.source,) = sources
        self._folders = locate_sets(self.source)
        self.first = read_set(self._folders[0])
        self._kept = {self._folders[0]: self.first}
        if not self.first.errors.is_replicas or self.first.replica_count < 2:
            raise InputError(f"{self.source} is not a set of Monte Carlo replicas.")
        names = [set_name(folder) for folder in self._folders]
        self.name = _shared_name(names, str(PDF(self.source).summary.get("name", "")))
        self.bound_protons = read_bound_protons(user_path(self.source))
        if self.bound_protons:
            self._check_members(BOUND_PROTONS, len(self.bound_protons.xf))

    @cached_property
    def provenance(self) -> Provenance:
        """The data and the settings that a derived set inherits."""
        return Provenance.of(self.source)

    @cached_property
    def originals(self) -> Array:
        """For each replica, the position of the first that equals it. Reweighting repeats some."""
        first: dict[bytes, int] = {}
        replicas = self.first.errors.others(self.first.subgrids[0].xf)
        return np.array(
            [first.setdefault(sha256(xf.tobytes()).digest(), k) for k, xf in enumerate(replicas)]
        )

    def distinct(self, positions: Array | slice = slice(None)) -> int:
        """How many different replicas there are, among all or among those at some positions."""
        return len(np.unique(self.originals[positions]))

    def __iter__(self) -> Iterator[PdfSet]:
        size = sum(grid.xf.nbytes for grid in self.first.subgrids)
        for count, folder in enumerate(self._folders, 1):
            pdf = self._kept.get(folder) or read_set(folder)
            self._check_members(pdf.name, len(pdf.headers))
            if count * size < KEPT_BYTES:
                self._kept[folder] = pdf
            yield pdf

    def derive(
        self, recipe: Recipe, output: str | None, name: str, summary: dict[str, Any]
    ) -> Path:
        """Write a folder with a new set for each of these. The summary names the "method"."""
        names, lost = [], list(self._lost(recipe))
        with new_folder(output, name) as (draft, folder):
            for parent in self:
                names.append(name + parent.name.removeprefix(self.name))
                recipe.write_set(draft / "lhapdf" / names[-1], parent, summary["method"])
            if self.bound_protons:
                write_arrays(draft / BOUND_PROTONS, recipe.bound_protons(self.bound_protons).arrays)
            made = {
                "name": name,
                "source": self.name,
                "sets": names,
                "members": len(recipe.headers),
            }
            made |= self.provenance.write(draft) | ({"left_out": lost} if lost else {})
            write_summary(draft, {"format_version": FORMAT_VERSION} | made | summary)
        return folder

    def _lost(self, recipe: Recipe) -> Iterator[str]:
        """What the new set lacks of the old one."""
        pdf, errors = self.first, self.first.errors
        if errors.variations:
            yield (
                f"The new set lacks the last {errors.variations} members of {pdf.name}, which "
                f"vary αs or other parameters (ErrorType: {errors.kind}), and so their uncertainty."
            )
        if recipe.error_type != "replicas" and has_varying_theory(pdf):
            yield (
                f"The replicas of {pdf.name} have values of αs or masses of their own. All the "
                "eigenvectors state those of member 0."
            )

    def _check_members(self, name: str, count: int) -> None:
        if count != len(self.first.headers):
            raise InputError(
                f"{self.source}: {name} and {self.first.name} differ in their members."
            )


def _shared_name(names: Sequence[str], stored: str) -> str:
    """The one that the run has stored; for a run without, the words that its sets share.

    >>> _shared_name(["my_fit_A1_Z1", "my_fit_A12_Z6"], "")
    'my_fit'
    """
    if stored and all(name.startswith(stored) for name in names):
        return stored
    places = zip(*(name.split("_") for name in names), strict=False)
    return "_".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, places))
