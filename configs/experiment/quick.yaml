# @package _global_
# The baseline with 10 replicas and a shorter, faster training
defaults:
  - nnlo_mhou
  - _self_
name: pdffit_quick
replicas: 10
training:
  epochs: 5000
  learning_rate: 3.0e-3
