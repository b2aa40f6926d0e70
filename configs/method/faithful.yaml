# @package _global_
# The best method that we know. These values, and those in models/ and trainings/, replace the
# papers' choices. docs/method.md gives the reason for each.
method: faithful
data:
  cut_rows_pin: false
  keep_repeats: false
  errata: true
theory:
  shipped_fits: faithful
  heavy_below_threshold: false
  d_state: 0.05
  own_evolution: true
mhou:
  lowest_scale: 1.0
  damping: 2
training:
  fraction: 1.0
  stopping: settled
  vetoes: chi2
