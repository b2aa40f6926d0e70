defaults:
  - pion
  - _self_

distribution: kaon
