# @package _global_
data:
  t0: auto  # our own pion fit of this order
  # Their correlated errors are systematics, given as shares of the value. HERMES's are statistical.
  multiplicative: [BABAR_PI_*, COMPASS_PI_*]
