# @package _global_
model:
  exponents:  # α < 1 makes every first moment finite. A common β lets the sea cancel at large x.
    Sigma: {alpha: [0.5, 0.85], beta: [2.5, 3.0]}
    g: {alpha: [0.65, 0.85], beta: [3.0, 6.0]}
    T3: {alpha: [0.35, 0.75], beta: [2.5, 3.0]}
    T8: {alpha: [0.35, 0.75], beta: [2.5, 3.0]}
    V: {alpha: [0.1, 0.75], beta: [2.5, 3.0]}
    V3: {alpha: [0.1, 0.75], beta: [2.5, 3.0]}
  extrapolation:  # the spread of each function beyond the data, in units of its preprocessing
    Sigma: {small_x: 0.3, large_x: 1.5}
    g: {small_x: 2.0, large_x: 0.5}
    T3: {small_x: 0.3, large_x: 1.5}
    T8: {small_x: 0.4, large_x: 1.5}
    V: {small_x: 0.3, large_x: 1.5}
    V3: {small_x: 0.3, large_x: 1.5}
  sum_rules:
    x_min: 0.0
    additive: true
  positivity:
    initial: 1.0e+4  # so that the bounds hold before the network begins to fit the noise
    large_x: true
  integrability:
    final: 0  # no penalty: every power is integrable
training:
  compression: 0.01
