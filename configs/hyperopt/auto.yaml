# The space of Table 3.3 of arXiv:2503.11814, with folds that are dealt automatically.
folds: 4
held_out: []  # the sets of each fold; those not named here or below are dealt to the folds
always_fitted: ['JLAB*']  # patterns: many points that say little
space:
  layers: [2, 3]  # the output layer counts
  width: [10, 40]
  activation: [tanh, sigmoid]
  initialiser: [glorot_normal, glorot_uniform]
  optimiser: null  # [nadam, adam]; or, for a fit that trains with lm, that alone
  clipnorm: [1.0e-7, 1.0e-4]
  learning_rate: [1.0e-4, 1.0e-2]
random_trials: 10  # before the sampler learns from earlier ones
prune_at: [0.2]  # shares of training.epochs
prune_margin: 0.2  # how far the validation χ² may lie above the median of the finished trials
lost_after: 60  # the seconds of silence after which another worker takes a trial over
