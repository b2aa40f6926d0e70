defaults:
  - tables_schema
  - common
  - _self_
