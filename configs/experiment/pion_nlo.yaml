# @package _global_
# Pion fragmentation functions at NLO: MAPFF1.0
defaults:
  - override /data: pion
  - override /theory: mapff10
  - override /mhou: none
  - override /model: pion
  - override /training: mapff10

name: pdffit_pion_nlo
replicas: 200
theory:
  order: nlo
