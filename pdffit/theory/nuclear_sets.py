"""Nuclear PDFs that come as one set for each nucleus, as those of EPPS21 and nCTEQ do."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pdffit.config import TheoryConfig
from pdffit.errors import InputError
from pdffit.qcd.grid import Array
from pdffit.qcd.nuclei import Nucleus
from pdffit.theory.beams import evolution
from pdffit.theory.identity import PROTON, Identity
from pdffit.theory.input_set import SAME_MASS, InputSet, Range
from pdffit.theory.own import in_words

DEUTERON = Nucleus(2, 1)


def as_bound_proton(source: InputSet, identity: Identity) -> InputSet:
    """A set of one nucleus, with isospin undone. For Z = A/2 the average nucleon stays."""
    undo = np.linalg.pinv(identity.nucleus.isospin, rcond=1e-6)
    xf = source.xf if identity.is_bound_proton else undo @ source.xf
    return replace(source, xf=xf, held=(identity.nucleus,))


def joined(
    sets: Sequence[InputSet], free_proton: Callable[[TheoryConfig], InputSet], theory: TheoryConfig
) -> InputSet:
    """One set with all their nuclei, and with the theory and the members of the first nucleus's.

    Args:
        sets: Each of one nucleus, or of the proton.
        free_proton: Gives a proton for a theory, in case the sets have none.
    """
    by_nucleus = _by_nucleus(sets)
    first = next(source for nucleus, source in by_nucleus.items() if nucleus != PROTON)
    own, remarks = first.own.over(theory), [remark for s in sets for remark in s.remarks]
    borrowed = [n for n in (PROTON, DEUTERON) if n.a not in {held.a for held in by_nucleus}]
    if PROTON in borrowed:
        proton = by_nucleus[PROTON] = free_proton(own)
        remarks.append(
            f"In ratios, the free nucleon is {proton.name}, which need not be the one that "
            f"{first.name} was fitted with. pdf=[PROTON_SET,{first.name}] names another."
        )
    by_nucleus = dict(sorted(({DEUTERON: by_nucleus[PROTON]} | by_nucleus).items()))
    q, varied, remade = max(source.q for source in by_nucleus.values()), [], []
    for source in by_nucleus.values():
        in_step = (source.errors, len(source.xf)) == (first.errors, len(first.xf))
        xf = _at(replace(source, xf=source.xf if in_step else source.xf[:1]), q, theory)
        varied.append(np.broadcast_to(xf, first.xf.shape))
        if not in_step and len(first.errors.others(first.xf)):
            remade.append(f"The errors leave out {source.name}, whose members are other ones.")
        if keys := source.own.differences(own):
            remade.append(
                f"{source.name} was made with {in_words(source.own, keys)}, but above "
                f"{q:.3g} GeV it is evolved like {first.name}, with {in_words(own, keys)}."
            )
    ranges = [source.covers for source in by_nucleus.values()]
    return replace(
        first,
        name=" + ".join(source.name for source in sets),
        q=q,
        xf=np.stack(varied, axis=1),
        nuclei=np.array([nucleus.a for nucleus in by_nucleus], float),
        covers=Range(
            max(r.x_min for r in ranges), min(r.x_max for r in ranges), max(r.q_min for r in ranges)
        ),
        held=tuple(by_nucleus),
        borrowed=tuple(nucleus.a for nucleus in borrowed if PROTON in borrowed),
        remarks=tuple(dict.fromkeys(remarks + remade)),
    )


def _by_nucleus(sets: Sequence[InputSet]) -> dict[Nucleus, InputSet]:
    found: dict[Nucleus, InputSet] = {}
    for source in sets:
        if source.nuclei is not None:
            raise InputError(f"{source.name} has all nuclei, so it cannot be one of several sets.")
        nucleus = source.held[0] if source.held else PROTON
        for other in (n for n in found if abs(np.log(n.a / nucleus.a)) < SAME_MASS):
            raise InputError(
                f"{found[other].name} and {source.name} are both sets for A = {nucleus.a:g}. "
                "Give one for each nucleus."
            )
        found[nucleus] = source
    return found


def _at(source: InputSet, q: float, theory: TheoryConfig) -> Array:
    if source.q == q:
        return source.xf
    own = source.own.over(theory) if theory.own_evolution else theory
    return evolution(source.kind, own, source.q)(source.xf, q**2)
