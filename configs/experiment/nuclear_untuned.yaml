# @package _global_
# The fit with nuclei as in its paper: the settings of the proton, with more epochs
defaults:
  - override /data: nuclear_dis
  - override /theory: nnpdf40
  - override /mhou: none
  - override /model: nuclear
  - override /training: nnpdf40

name: pdffit_nuclear_untuned
training:
  epochs: 20000
