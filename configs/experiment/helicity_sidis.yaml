# @package _global_
# The baseline plus semi-inclusive A1, with Δs and Δsbar apart
defaults:
  - nnlo_mhou
  - override /model: helicity_with_strange
  - _self_

name: pdffit_helicity_sidis
data:
  include: ['COMPASS_A1*', 'HERMES_2018_A1*']
