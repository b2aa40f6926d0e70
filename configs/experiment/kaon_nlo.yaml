# @package _global_
# Kaon fragmentation functions at NLO: MAPFF1.0
defaults:
  - override /data: kaon
  - override /theory: mapff10
  - override /mhou: none
  - override /model: kaon
  - override /training: mapff10

name: pdffit_kaon_nlo
replicas: 200
theory:
  order: nlo
