# NNPDF4.0 with perturbative charm (arXiv:2109.02653).
distribution: proton
network:
  hidden: [25, 20]
  activation: tanh
  initialiser: glorot_normal
exponents:  # each replica draws its own from these ranges
  Sigma: {alpha: [1.037, 1.068], beta: [1.045, 2.705]}
  g: {alpha: [0.685, 1.096], beta: [1.746, 5.013]}
  V: {alpha: [0.390, 0.746], beta: [1.101, 3.113]}
  V3: {alpha: [0.124, 0.420], beta: [1.305, 3.114]}
  V8: {alpha: [0.552, 0.754], beta: [1.079, 2.910]}
  T3: {alpha: [-0.712, 1.0], beta: [1.337, 3.062]}
  T8: {alpha: [0.437, 0.858], beta: [1.097, 3.013]}
sum_rules:
  x_min: 1.0e-9
  momentum: true
  moments:
    V: {value: 3, error: 0}
    V3: {value: 1, error: 0}
    V8: {value: 3, error: 0}
positivity:  # of the gluon and each light quark and antiquark; null turns it off
  initial: 185
  final: 1.0e+6
  q2: 5.0
  x_min: 5.0e-7
  floor: 1.0e-4  # how far below zero x f may go
integrability:  # of V, V3, V8, T3 and T8; null turns it off
  initial: 10
  final: 100
  x: 5.0e-7
