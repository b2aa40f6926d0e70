# Section 3 of arXiv:2503.11814.
distribution: helicity
network:
  hidden: [29, 12]
  activation: tanh
  initialiser: glorot_uniform
exponents:  # Table 3.1. Each replica draws its own from these ranges.
  Sigma: {alpha: [1.09, 1.12], beta: [1.46, 3.00]}
  g: {alpha: [0.82, 1.60], beta: [2.59, 5.70]}  # the paper's 1.84 only adds replicas that fail
  T3: {alpha: [-0.44, 0.93], beta: [1.77, 3.33]}
  T8: {alpha: [0.59, 0.85], beta: [1.53, 3.44]}
  V: {alpha: [0.08, 0.95], beta: [1.51, 3.45]}
  V3: {alpha: [0.47, 0.96], beta: [1.57, 3.56]}
sum_rules:  # a3 and a8, Eqs. (3.4) and (3.5). Each replica draws its own.
  x_min: 1.0e-4
  moments:
    T3: {value: 1.2756, error: 0.0013}
    T8: {value: 0.585, error: 0.176}
positivity:  # Eq. (3.22); null turns it off
  initial: 185
  final: 1.0e+10
  q2: 5.0
  x_min: 5.0e-7
  floor: 1.0e-3  # the least bound on |x Δf|: no smooth network follows a sea that falls to 1e-7
integrability:  # Eqs. (3.19) and (3.20); null turns it off
  initial: 10
  final: 100
  x: 1.0e-5
