# For nuclear_dis. The proton's two backbones, at small and at large x, are never held out.
defaults:
  - auto
  - _self_

always_fitted: ['HERA_NC_318GEV_EP-*', 'BCDMS_NC_NOTFIXED_P_*']
space:
  layers: [3, 3]
  width: [15, 35]
  initialiser: [glorot_normal]
  learning_rate: [5.0e-4, 1.0e-2]
  clipnorm: [1.0e-6, 1.0e-4]
random_trials: 8
