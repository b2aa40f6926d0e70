"""Evolve the Les Houches toy distributions with eko, and time it beside our evolution.

Writes tests/stored/eko.json, which the tests compare with. `make validate` runs both. It takes
about half an hour, a third of it compiling.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import eko
import numpy as np
from eko.basis_rotation import flavor_basis_pids
from eko.io.runcards import OperatorCard, TheoryCard

from pdffit.qcd.coupling import MZ
from pdffit.qcd.flavours import PIDS
from pdffit.qcd.grid import GRID
from tests.peers import STORED, our_evolution
from tests.toys import TOYS

X = GRID.x[GRID.x > 5e-5]
FIELDS = ("kind", "order", "exact", "q0", "nf0", "q", "nf", "xi")
CASES = [
    ("helicity", 0, False, 1.0, 3, 3.0, 4, 2.0),
    ("helicity", 1, False, 1.0, 3, 3.0, 4, 0.5),
    ("helicity", 2, False, 1.0, 3, 1.4, 3, 1.0),
    ("helicity", 2, False, 1.0, 3, 10.0, 5, 2.0),
    ("helicity", 2, True, 1.0, 3, 10.0, 5, 0.5),
    ("helicity", 2, True, 2.0, 4, 1.2, 3, 1.0),
    ("unpolarised", 1, False, 1.3, 3, 3.0, 4, 2.0),
    ("unpolarised", 2, True, 1.3, 3, 3.0, 4, 1.0),
    ("unpolarised", 2, True, 6.0, 5, 4.0, 4, 1.0),
]


def eko_operator(case: dict) -> np.ndarray:
    theory = TheoryCard.from_dict(
        {
            "order": [case["order"] + 1, 0],
            "couplings": {"alphas": 0.118, "alphaem": 0.0075, "ref": (MZ, 5)},
            "heavy": {
                "masses": [(mass, np.nan) for mass in (1.51, 4.92, 1e6)],
                "masses_scheme": "POLE",
                "matching_ratios": [1.0, 1.0, 1.0],
            },
            "xif": case["xi"],
            "n3lo_ad_variation": (0,) * 7,
            "matching_order": [case["order"], 0],
            "use_fhmruvv": True,
        }
    )
    operator = OperatorCard.from_dict(
        {
            "init": (case["q0"], case["nf0"]),
            "mugrid": [(case["q"], case["nf"])],
            "xgrid": X.tolist(),
            "configs": {
                "evolution_method": "iterate-exact" if case["exact"] else "truncated",
                "ev_op_max_order": [10, 0],
                "ev_op_iterations": 60,
                "interpolation_polynomial_degree": 5,
                "interpolation_is_log": True,
                "scvar_method": "expanded" if case["xi"] != 1 else None,
                "inversion_method": "exact",
                "n_integration_cores": 1,
                "polarized": case["kind"] == "helicity",
                "time_like": False,
            },
            "debug": {"skip_singlet": False, "skip_non_singlet": False},
        }
    )
    with TemporaryDirectory() as folder:
        eko.solve(theory, operator, Path(folder) / "eko.tar")
        with eko.EKO.read(Path(folder) / "eko.tar") as output:
            tensor = output[case["q"] ** 2, case["nf"]].operator
    partons = [flavor_basis_pids.index(pid) for pid in PIDS]
    return tensor[partons][:, :, partons]


def main() -> None:
    results = []
    for values in CASES:
        case = dict(zip(FIELDS, values, strict=True))
        start = perf_counter()
        operator = eko_operator(case)
        middle = perf_counter()
        our_evolution(case).operator(case["q"] ** 2, case["nf"], case["xi"])
        theirs, ours = middle - start, perf_counter() - middle
        print(
            values,
            f"eko {theirs:.1f} s, pdffit {ours:.3f} s: {theirs / ours:.0f} times",
            flush=True,
        )
        xf = X * np.tensordot(operator, TOYS[case["kind"]](X) / X, 2)
        shown = np.flatnonzero(X < 0.71)[::-4]
        rounded = [[float(f"{value:.7g}") for value in row] for row in xf[:, shown]]
        results.append(json.dumps(case | {"x": X[shown].tolist(), "xf": rounded}))
        (STORED / "eko.json").write_text("[\n" + ",\n".join(results) + "\n]\n")


if __name__ == "__main__":
    main()
