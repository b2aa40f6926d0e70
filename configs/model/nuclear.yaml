# The proton's model, with ln A as a third input.
defaults:
  - proton
  - _self_

distribution: nuclear
exponents_in_lead: {}  # ranges for A = 208, where they are to differ from the proton's
