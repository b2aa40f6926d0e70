# The asymmetries of Section 5.2 of arXiv:2503.11814.
defaults:
  - nnpdfpol20
  - _self_

sets: []
include: ['COMPASS_A1*', 'HERMES_2018_A1*', '*_PI0_*']
