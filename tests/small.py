"""A small fit with every process."""

import subprocess
import sys
import time
from types import SimpleNamespace

from pdffit.compose import load_config
from pdffit.training.setup import Setup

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


def build(experiment="quick", command="fit", **settings):
    config = load_config(experiment, SMALL | settings, command)
    setup = Setup.build(config)
    return SimpleNamespace(config=config, setup=setup, **vars(setup))


def arguments(command, **settings):
    """A command line on the small data."""
    pairs = (f"{key}={value}".replace(" ", "") for key, value in (SMALL | settings).items())
    return [sys.executable, "-c", "from pdffit.cli import main; main()", command, *pairs]


def kill_when(happened, command):
    """Runs a command until something has happened, and kills it without warning."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not happened():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
