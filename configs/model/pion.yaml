# Section 2 of arXiv:2204.10331: z D = (N(z) - N(1))².
distribution: pion
network:
  hidden: [20]
  activation: sigmoid
  initialiser: uniform
