# Section 2 of arXiv:2204.10331.
defaults:
  - nnpdfpol20
  - _self_

optimiser: lm  # Levenberg-Marquardt: an epoch is one iteration
epochs: 3000
fraction: 0.5
unsplit: 10  # sets with at most this many points train whole
chi2_threshold: 7.0
compression: 2.0e-3  # this optimiser finds features that are sharper than the tables expect
