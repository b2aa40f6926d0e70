defaults:
  - fit_schema
  - trained
  - _self_

iterate: null  # a finished run, to take t0 and the preprocessing ranges from
