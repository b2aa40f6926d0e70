# NNPDF's theory card 40001000: NNPDF4.0 with perturbative charm. Masses and scales are in GeV.
defaults:
  - nnpdfpol20
  - _self_

damping: 2  # FONLL's massless-minus-asymptotic difference has the factor (1 - m²/Q²)^damping
