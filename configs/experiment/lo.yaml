# @package _global_
# LO, without theory uncertainties
defaults:
  - override /mhou: none
name: pdffit_lo
theory:
  order: lo
