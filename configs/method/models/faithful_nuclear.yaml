# @package _global_
defaults:
  - faithful_proton
