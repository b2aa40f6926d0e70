# @package _global_
# NNLO, with the 7-point theory covariance: the NNPDFpol2.0 baseline
defaults:
  - override /mhou: seven_point
name: pdffit_nnlo_mhou
theory:
  order: nnlo
