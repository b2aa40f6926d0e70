# @package _global_
defaults:
  - faithful_helicity
  - _self_
model:
  exponents:
    s-: {alpha: [0.1, 0.75], beta: [3.0, 7.0]}
  extrapolation:
    s-: {small_x: 0.3, large_x: 0.0}
