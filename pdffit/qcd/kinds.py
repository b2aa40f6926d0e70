"""The kinds of distribution: how each evolves, and the grids that it lives on."""

from dataclasses import dataclass

from pdffit.qcd.grid import FINE_GRID, GRID, Z_GRID, Grid


@dataclass(frozen=True)
class Kind:
    """
    Attributes:
        kernels: The name of their table.
        beam: What the processes call it.
        noun: What messages call it.
        grid, fine_grid: Those of the FK tables, and of the sets that we write.
        drawn: The references of which each replica of its fits takes a member of its own.
        has_nuclei: Whether a fit gives each nucleus protons of its own.
    """

    kernels: str
    beam: str
    noun: str
    grid: Grid = GRID
    fine_grid: Grid = FINE_GRID
    drawn: tuple[str, ...] = ()
    has_nuclei: bool = False

    @property
    def is_polarised(self) -> bool:
        return self.kernels == "helicity"

    @property
    def is_timelike(self) -> bool:
        return self.kernels == "fragmentation"


def _fragmentation(hadron: str) -> Kind:
    noun = f"{hadron} fragmentation functions"
    return Kind("fragmentation", hadron, noun, Z_GRID, Grid(Z_GRID.x_min, 70), ("unpolarised",))


KINDS = {
    "helicity": Kind("helicity", "helicity", "helicity PDFs", drawn=("pion", "kaon")),
    "unpolarised": Kind("unpolarised", "unpolarised", "unpolarised PDFs"),
    "nuclear": Kind("unpolarised", "unpolarised", "unpolarised PDFs", has_nuclei=True),
    "pion": _fragmentation("pion"),
    "kaon": _fragmentation("kaon"),
}
