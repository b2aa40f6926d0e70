# @package _global_
training:
  compression: 0.0  # on all points, this optimiser finds whatever the compressed tables leave out
