# @package _global_
# The baseline without the positivity constraint
defaults:
  - nnlo_mhou
  - _self_
name: pdffit_no_positivity
model:
  positivity: null
