# Table 3.3 of arXiv:2503.11814.
epochs: 17000
fraction: 0.6  # of each set's points that train; the rest validate. See docs/studies.md for 1
pseudodata: true  # false fits the central values
optimiser: nadam
learning_rate: 1.4e-3
momentum: null  # null is the paper's 0.9, raised for data far more precise than today's
clipnorm: 2.95e-5
patience: 0.1  # a replica stops after this share of the epochs without a new best
chi2_threshold: 3.5  # a best epoch needs a validation loss per point below this
veto_sigmas: 4.0  # how far above the mean a replica's χ² or arc lengths may lie
compression: 0.3  # the Δχ² allowed to the low-rank tables used in training; 0 keeps every rank
precision: 32
