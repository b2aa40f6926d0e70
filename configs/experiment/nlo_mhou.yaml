# @package _global_
# NLO, with the 7-point theory covariance
defaults:
  - override /mhou: seven_point
name: pdffit_nlo_mhou
theory:
  order: nlo
