defaults:
  - hyperopt_schema
  - trained
  - hyperopt: nnpdfpol20
  - _self_

trials: 200  # in all, however many workers share the study
replicas: 60  # trained in each fold
storage: null  # a journal file or a database URL; null is an SQLite file in output
