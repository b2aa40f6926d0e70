"""A fit that starts from what an earlier one found."""

from dataclasses import replace
from pathlib import Path

from pdffit.config import FitConfig
from pdffit.distributions import distribution_of, kind_of
from pdffit.errors import InputError
from pdffit.qcd.kinds import KINDS
from pdffit.results.exponents import SMALL_X, next_exponents
from pdffit.results.pdf import PDF


def iterated(config: FitConfig) -> FitConfig:
    """With t0 and the preprocessing ranges from the run that `iterate` names."""
    if config.iterate is None:
        return config
    previous, limits = PDF(config.iterate), distribution_of(config).largest_alpha
    # A folder may have the name of a shipped set, which t0 would take in its place.
    t0 = str(previous.folder) if Path(config.iterate).is_dir() else config.iterate
    data = replace(config.data, t0=t0)
    if not limits:
        return replace(config, iterate=None, data=data)
    pdf, its, ours = previous.set, KINDS[previous.kind].noun, KINDS[kind_of(config)].noun
    if its != ours:
        raise InputError(f"iterate={config.iterate} holds {its}, but this fit is one of {ours}.")
    if not pdf.errors.is_replicas or pdf.replica_count < 4 or pdf.x_min > SMALL_X[0]:
        raise InputError(
            f"iterate={config.iterate} must have 4 replicas or more, down to x = {SMALL_X[0]:g}."
        )
    if config.model.from_zero:  # first moments must stay as convergent as they are
        limits = {name: own.alpha[1] for name, own in config.model.exponents.items()}
    exponents = {name: next_exponents(previous, name, limit) for name, limit in limits.items()}
    model = replace(config.model, exponents=exponents)
    return replace(config, iterate=None, model=model, data=data)
