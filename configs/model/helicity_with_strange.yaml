# The helicity model, with Δs - Δsbar as a seventh function.
defaults:
  - helicity
  - _self_

distribution: helicity_with_strange
exponents:
  s-: {alpha: [0.08, 0.95], beta: [3.0, 7.0]}  # at small x like V, at large x like the sea
