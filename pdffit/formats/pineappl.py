"""PineAPPL grids and FK tables (arXiv:2008.12789), to and from our x grid and partons."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import compress, product
from pathlib import Path
from typing import Any

import numpy as np
import pineappl

from pdffit.errors import InputError
from pdffit.qcd.flavours import COMBINATIONS, CONJUGATE, PIDS
from pdffit.qcd.grid import GRID, Array

PROTON = 2212
LOWEST_X = 1e-7
"""PineAPPL's usual nodes start at 2e-7, a short step below ours."""
_TOP_AND_PHOTON = {6, -6, 22}
# The evolution basis numbers Σ as 100, T3 as 103, V as 200 and so on. We have no top or photon.
_EVOLUTION = {
    base + n: COMBINATIONS[f"{family}{n}" if n not in (0, 35) else total]
    for base, family, total in [(100, "T", "Sigma"), (200, "V", "V")]
    for n in (0, 3, 8, 15, 24, 35)
}


@dataclass(frozen=True, eq=False)
class Pineappl:
    """A grid at central scales. An FK table is a grid with one order and one scale.

    Attributes:
        beams: The kind of distribution in each convolution.
        channels: Shape (channel, parton) or (channel, parton, parton).
        weights: On x f at our nodes, by (Q², bin, power of αs), with shape (channel, node) or
            (channel, node, node). They are divided by the bin's width.
        born: The power of αs at the leading order of QCD. Electroweak terms can have less.
        too_small_x: The bins that reach below our grid.
        has_other_partons: Whether a photon or a top quark contributes, which our PDFs lack.
    """

    bins: int
    beams: tuple[str, ...]
    channels: Array
    weights: dict[tuple[float, int, int], Array]
    born: int
    is_fk_table: bool
    too_small_x: frozenset[int]
    has_other_partons: bool


def read_pineappl(path: Path) -> Pineappl:
    with _panics_as_errors(path):
        grid = pineappl.grid.Grid.read(str(path))
    convolutions, orders = grid.convolutions, [order.as_tuple() for order in grid.orders()]
    if not 1 <= len(convolutions) <= 2 or any(
        abs(c.pid) != PROTON or c.convolution_types.time_like for c in convolutions
    ):
        raise InputError(f"{path} must convolve the PDFs of one or two protons or antiprotons.")
    scales = grid.evolve_info([not any(order[2:]) for order in orders])
    same_scales = len(scales.ren1) in (0, len(scales.fac1)) and np.allclose(
        scales.ren1, scales.fac1[: len(scales.ren1)]
    )
    if len(grid.kinematics) != len(convolutions) + 1 or not same_scales:
        raise InputError(f"{path} must have one scale, for both μR and μF.")

    pids = [{pid for partons, _ in entries for pid in partons} for entries in grid.channels()]
    unknown = [codes - {0, *PIDS.tolist(), *_EVOLUTION} for codes in pids]
    too_small_x, has_other_partons = set(), False
    channels = np.array([_channel(entries, convolutions) for entries in grid.channels()])
    shape = (len(channels), *[GRID.size] * len(convolutions))
    weights: dict[tuple[float, int, int], Array] = defaultdict(lambda: np.zeros(shape))
    central = [k for k, order in enumerate(orders) if not any(order[2:])]
    for (bin, width), k, channel in product(
        enumerate(grid.bin_normalizations()), central, range(len(channels))
    ):
        subgrid = grid.subgrid(k, bin, channel)
        if subgrid.is_empty():
            continue
        q2, *nodes = subgrid.node_values
        values = subgrid.to_array(subgrid.shape) / width
        if unknown[channel] and values.any():
            for pid in sorted(unknown[channel] - _TOP_AND_PHOTON):
                raise InputError(f"{path} has a channel with the unknown parton {pid}.")
            has_other_partons = True
        for x in map(np.array, nodes):  # each turn moves its axis last; PineAPPL multiplies f
            if values[:, x < LOWEST_X].any():
                too_small_x.add(bin)
            values = np.tensordot(values, GRID.at(x) / x[:, None], (1, 0))
        for scale, at_scale in zip(q2, values, strict=True):
            if at_scale.any():
                weights[float(f"{scale:.12g}"), bin, orders[k][0]][channel] += at_scale
    if not all(np.isfinite(values).all() for values in weights.values()):
        raise InputError(f"{path} holds weights that are not finite.")

    flagged = grid.metadata.get("polarized") == "True"  # older yadism tables say so only here
    beams = tuple(
        "helicity" if flagged or c.convolution_types.polarized else "unpolarised"
        for c in convolutions
    )
    is_fk_table = orders == [(0, 0, 0, 0, 0)] and len(scales.fac1) == 1
    is_born = pineappl.boc.Order.create_mask(grid.orders(), 1, 0, False)
    born = max((order[0] for order in compress(orders, is_born)), default=0)
    limits = frozenset(too_small_x), has_other_partons
    return Pineappl(grid.bins(), beams, channels, dict(weights), born, is_fk_table, *limits)


def _channel(entries: list[tuple[list[int], float]], convolutions: list[Any]) -> Array:
    def partons(pid: int, hadron: int) -> Array:
        weights = _EVOLUTION.get(pid, np.equal(PIDS, pid or 21) * 1.0)
        return weights if hadron == PROTON else weights[CONJUGATE]

    hadrons = [convolution.pid for convolution in convolutions]
    return np.sum(
        [
            factor * reduce(np.multiply.outer, map(partons, pids, hadrons))
            for pids, factor in entries
        ],
        axis=0,
    )


@contextmanager
def _panics_as_errors(path: Path) -> Iterator[None]:
    """PineAPPL meets a bad file with a Rust panic, which prints a backtrace and is no Exception."""
    if not path.is_file():
        raise InputError(f"Cannot read {path}: there is no such file.")
    stderr = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException:
        raise InputError(f"{path} is damaged, or is not a PineAPPL file.") from None
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def write_fk_table(
    path: Path,
    bins: int,
    weights: Mapping[int, Array],
    polarised: bool,
    q0: float,
    metadata: Mapping[str, str],
) -> None:
    """Write weights on x f at q0, given by bin, with shape (parton, node) once per convolution."""
    boc, interpolation = pineappl.boc, pineappl.interpolation
    shape = next(iter(weights.values())).shape
    count = len(shape) // 2
    channels = list(product(range(shape[0]), repeat=count))
    kind = pineappl.convolutions.ConvType(polarized=polarised, time_like=False)
    grid = pineappl.grid.Grid(
        pid_basis=pineappl.pids.PidBasis.Pdg,
        channels=[boc.Channel([(PIDS[list(channel)].tolist(), 1.0)]) for channel in channels],
        orders=[boc.Order(0, 0, 0, 0, 0)],
        bins=boc.BinsWithFillLimits.from_fill_limits(np.arange(bins + 1.0).tolist()),
        convolutions=[pineappl.convolutions.Conv(kind, PROTON)] * count,
        interpolations=[interpolation.Interp(0.1, 1e8)]
        + [interpolation.Interp(GRID.x_min, 1.0)] * count,
        kinematics=[boc.Kinematics.Scale(0), *map(boc.Kinematics.X, range(count))],
        scale_funcs=boc.Scales(
            boc.ScaleFuncForm.NoScale(0), boc.ScaleFuncForm.Scale(0), boc.ScaleFuncForm.NoScale(0)
        ),
    )
    to_f = reduce(np.multiply.outer, [GRID.x] * count)
    for (bin, values), (number, channel) in product(weights.items(), enumerate(channels)):
        block = values[tuple(index for parton in channel for index in (parton, slice(None)))]
        if block.any():
            subgrid = pineappl.subgrid.ImportSubgridV1(
                (block * to_f)[None], [[q0**2], *[GRID.x.tolist()] * count]
            )
            grid.set_subgrid(0, bin, number, subgrid.into())
    for key, value in metadata.items():
        grid.set_metadata(key, value)
    grid.write_lz4(str(path))
