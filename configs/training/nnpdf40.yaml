# The settings of NNPDF4.0 (arXiv:2109.02653).
defaults:
  - nnpdfpol20
  - _self_

fraction: 0.75
learning_rate: 2.621e-3
momentum: 0.9
clipnorm: 6.073e-6
compression: 0.01
