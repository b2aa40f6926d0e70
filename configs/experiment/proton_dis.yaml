# @package _global_
# The proton's unpolarised PDFs from the DIS data of NNPDF4.0
defaults:
  - override /data: proton_dis
  - override /theory: nnpdf40
  - override /mhou: none
  - override /model: proton
  - override /training: nnpdf40

name: pdffit_proton_dis
