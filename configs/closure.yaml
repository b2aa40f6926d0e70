defaults:
  - closure_schema
  - trained
  - _self_

pdf: ???  # the set taken as true
member: 0  # of that set; with each, fit k takes member k
level: 2  # 0: exact data; 1: noisy data; 2: noisy data, and replicas of them
fits: 25  # each with noise of its own; level 0 has none, and makes one fit
replicas: 40  # trained in each fit
noise_scale: 1.0  # the noise of the data, in units of the errors that they quote
error_scale: 1.0  # multiplies the fits' errors before they are judged: a test of the test
