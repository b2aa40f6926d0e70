# @package _global_
defaults:
  - faithful_proton
  - _self_
training:
  compression: 0.01
