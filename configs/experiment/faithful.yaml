# @package _global_
# The baseline trained on all points, without the split that widens its errors
defaults:
  - nnlo_mhou
  - _self_
name: pdffit_faithful
training:
  fraction: 1.0
