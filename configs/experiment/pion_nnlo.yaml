# @package _global_
# Pion fragmentation functions at NNLO: MAPFF1.0
defaults:
  - pion_nlo
  - _self_

name: pdffit_pion_nnlo
theory:
  order: nnlo
