# @package _global_
# The proton, the deuteron and nuclei up to lead, in one fit
defaults:
  - nuclear_untuned
  - _self_

name: pdffit_nuclear_dis

# What the k-fold search of docs/results.md selects.
model:
  network:
    hidden: [28, 28]
    activation: sigmoid
training:
  learning_rate: 6.96e-3
  clipnorm: 2.57e-5
