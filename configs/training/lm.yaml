# Levenberg-Marquardt for a fit of PDFs. An epoch is one iteration.
defaults:
  - nnpdfpol20
  - _self_

optimiser: lm
epochs: 400
patience: 0.25
compression: 1.0e-3
