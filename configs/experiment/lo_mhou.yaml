# @package _global_
# LO, with the 7-point theory covariance
defaults:
  - override /mhou: seven_point
name: pdffit_lo_mhou
theory:
  order: lo
