# @package _global_
# The baseline without JLab's data
defaults:
  - nnlo_mhou
  - _self_
name: pdffit_no_jlab
data:
  exclude: ['JLAB*']
