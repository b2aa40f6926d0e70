# @package _global_
data:
  t0: auto  # our own kaon fit of this order
  # Their correlated errors are systematics, given as shares of the value. HERMES's are statistical.
  multiplicative: [BABAR_KA_*, COMPASS_KA_*]
