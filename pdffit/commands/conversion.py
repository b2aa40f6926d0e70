"""What `compress` and `hessian` have in common."""

from dataclasses import dataclass

import numpy as np

from pdffit.config import check_name, require, within
from pdffit.ensembles.sampling import deviations
from pdffit.errors import InputError
from pdffit.formats.files import check_new
from pdffit.qcd.grid import Array
from pdffit.results.family import Family


@dataclass
class Conversion:
    """Their settings. The set is judged at q, from x_min upwards."""

    members: int
    output: str | None = None
    name: str | None = None
    q: float = 10.0
    x_min: float = 1e-4

    def __post_init__(self) -> None:
        within("x_min", self.x_min, 1e-9, 0.05)
        if self.name is not None:
            check_name(self.name)
        check_new(self.output)

    def sample(self, family: Family, fewest_members: int) -> Array:
        """The deviations in all the sets, so that the correlations between nuclei count too."""
        count = family.first.replica_count
        rule = f"at least {fewest_members}, and fewer than the {count} replicas of {family.source}"
        require(fewest_members <= self.members < count, "members", self.members, rule)
        z = np.hstack([deviations(pdf, self.q, self.x_min) for pdf in family])
        if not z.size:
            raise InputError(f"The replicas of {family.source} are all the same.")
        return z
