# @package _global_
# Kaon fragmentation functions at NNLO: MAPFF1.0
defaults:
  - kaon_nlo
  - _self_

name: pdffit_kaon_nnlo
theory:
  order: nnlo
