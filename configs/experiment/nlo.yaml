# @package _global_
# NLO, without theory uncertainties
defaults:
  - override /mhou: none
name: pdffit_nlo
theory:
  order: nlo
