# @package _global_
model:
  sum_rules:
    additive: true
training:
  compression: 1.0e-3
