"""The page of a finished closure test or search, made from its folder."""

from pdffit.config import Config
from pdffit.formats.files import read_arrays
from pdffit.pages.citations import with_citations
from pdffit.pages.closure import closure_page
from pdffit.pages.page import Page
from pdffit.pages.search import search_page
from pdffit.results.run import Closure, Search
from pdffit.theory.theory import Theory


def study_page(study: Closure | Search, config: Config, theory: Theory) -> Page:
    if isinstance(study, Search):
        page = search_page(config.name, study.summary, study.trials)
    else:
        arrays = read_arrays(study.folder / "closure.npz")
        page = closure_page(config, study.summary, study.fits, arrays, theory.kind)
    return with_citations(page, config, theory)
