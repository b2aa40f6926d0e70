# @package _global_
# The proton, the deuteron and nuclei up to lead, in one fit
defaults:
  - override /data: nuclear_dis
  - override /theory: nnpdf40
  - override /mhou: none
  - override /model: nuclear
  - override /training: nnpdf40

name: pdffit_nuclear_dis
training:
  epochs: 30000
