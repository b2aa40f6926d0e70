# @package _global_
data:
  t0: pdffit_pion_nlo
