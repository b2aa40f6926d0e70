# @package _global_
# For `pdffit predict`: A1 of pions and kaons at NLO, and A_LL of neutral pions at RHIC
defaults:
  - override /data: single_hadron
  - override /mhou: none

name: pdffit_single_hadron
theory:
  order: nlo
