defaults:
  - predict_schema
  - common
  - _self_

pdf: ???  # the set to compare with the data
