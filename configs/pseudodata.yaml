defaults:
  - pseudodata_schema
  - common
  - _self_

pdf: ???  # the set taken as true
template: ???  # a data file, whose values may be left out, or the name of a data set
noise: true  # false gives the predictions themselves
