# The 19 DIS sets of NNPDF4.0, and 31 ratios between nuclei, which are downloaded on first use.
defaults:
  - proton_dis
  - _self_

include: ['*_F2RATIO']
drop_errors: [DEUTERON*, NUCLEAR*]  # these sources stand for what this fit determines
t0: pdffit_nuclear_dis  # our own fit, iterated
