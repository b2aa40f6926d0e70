# @package _global_
# NNLO, with theory uncertainties on jets and dijets alone
defaults:
  - override /mhou: three_point
name: pdffit_nnlo
theory:
  order: nnlo
