# Section 2 of arXiv:2204.10331.
defaults:
  - nnpdfpol20
  - _self_

q0: 5.0
solution: exact
target_mass: 0.0
