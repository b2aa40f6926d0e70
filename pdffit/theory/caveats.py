"""What a run must say about its use of a set: in the terminal, the summary and the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass

from pdffit.config import TheoryConfig
from pdffit.theory.input_set import InputSet
from pdffit.theory.own import KEYS, LARGEST_MISS, in_words


@dataclass(frozen=True)
class Caveat:
    """A "limit" comes with a default or a role, and a "caution" with a user's choice."""

    level: str
    text: str


def on_evolution(
    source: InputSet, used: TheoryConfig, run: TheoryConfig, level: str
) -> Iterator[Caveat]:
    """Where the theory that evolves a set is not its own, or not the run's."""
    name, own = source.name, source.own
    if keys := own.differences(used):
        yield Caveat(
            level,
            f"{name} was made with {in_words(own, keys)}, but is evolved here with "
            f"{in_words(used, keys)}.",
        )
    elif own.miss > LARGEST_MISS and not own.beyond:
        yield Caveat(
            level,
            f"Evolved with the theory that it states, {name} differs from its own grid by up to "
            f"{own.miss:.0%} of its largest parton.",
        )
    unknown = [key for key in KEYS[:-1] if key not in own.values]
    if own.beyond:
        yield Caveat(
            level,
            f"{name} has {' and '.join(own.beyond)}, which pdffit cannot follow. It is evolved "
            f"with up to five flavours and {in_words(used, KEYS[:-1])}.",
        )
    elif unknown:
        text = f"{name} does not state all of its theory, so it takes {in_words(used, unknown)}."
        yield Caveat(level, text)
    if used.order != run.order:
        yield Caveat(
            level,
            f"{name} keeps its own {used.order.upper()} evolution, but the matrix elements are "
            f"those of theory.order={run.order}.",
        )


def on_own_values(source: InputSet, run: TheoryConfig, keys: list[str]) -> Iterator[Caveat]:
    """Which of these keys of `theory` a set has overruled."""
    if keys := [key for key in source.own.differences(run) if key in keys and run.own_evolution]:
        yield Caveat(
            "limit",
            f"{source.name} keeps its own {in_words(source.own, keys)}, where the run has "
            f"{in_words(run, keys)}. theory.own_evolution=false evolves it with the run's.",
        )


def on_members(source: InputSet) -> Iterator[Caveat]:
    """For a set whose uncertainty is used."""
    name, errors = source.name, source.errors
    if not len(errors.others(source.xf)):
        what = "only its central member" if len(source.xf) == 1 else f"ErrorType: {errors.kind}"
        yield Caveat("limit", f"{name} has {what}, so it adds no uncertainty.")
    elif errors.variations:
        yield Caveat(
            "limit",
            f"The errors leave out the last {errors.variations} members of {name}, which vary "
            f"parameters such as αs (ErrorType: {errors.kind}).",
        )
    if source.own.varies:
        yield Caveat(
            "caution",
            f"The members of {name} have values of αs or masses of their own, but all are evolved "
            "like member 0. So the errors lack that part.",
        )
