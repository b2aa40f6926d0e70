"""A small fit with every process."""

from types import SimpleNamespace

from pdffit.compose import load_config
from pdffit.distributions import distribution_of
from pdffit.theory.selection import select_data
from pdffit.theory.theory import Theory
from pdffit.training.problem import Problem

SETS = [
    "COMPASS15_NC_NOTFIXED_MUP_G1",
    "COMPASS15_NC_NOTFIXED_MUD_G1",
    "E155_NC_9GEV_EP_G1F1RATIO",
    "E155_NC_9GEV_EN_G1F1RATIO",
    "STAR_WMWP_510GEV_WM-AL",
    "STAR-2009_1JET_200GEV_CC-ALL",
    "STAR-2009_2JET_200GEV_MIDRAP_SS-ALL",
]
SMALL = {"data.sets": SETS}


def build(experiment="quick", **settings):
    config = load_config(experiment, SMALL | settings)
    distribution = distribution_of(config)
    theory = Theory(config, select_data(config), distribution.kind)
    tables = theory.tables(config.theory.q0)
    problem = Problem.build(config, distribution, theory, tables)
    return SimpleNamespace(
        config=config, distribution=distribution, theory=theory, tables=tables, problem=problem
    )
