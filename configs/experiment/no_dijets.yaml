# @package _global_
# The baseline without dijets
defaults:
  - nnlo_mhou
  - _self_
name: pdffit_no_dijets
data:
  exclude: ['*_2JET_*']
