# @package _global_
# The baseline without single-inclusive jets
defaults:
  - nnlo_mhou
  - _self_
name: pdffit_no_jets
data:
  exclude: ['*_1JET_*']
