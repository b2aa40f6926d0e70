# @package _global_
# The same as nnlo_mhou, whose default method is faithful
defaults:
  - nnlo_mhou
  - _self_
name: pdffit_faithful
training:
  fraction: 1.0  # with method=published too
