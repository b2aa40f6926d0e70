# @package _global_
# The best method that we know. These values, and those for each model in models/, replace the
# papers' choices. docs/method.md gives the reason for each.
method: faithful
data:
  cut_rows_pin: false
  keep_repeats: false
theory:
  heavy_below_threshold: false
  d_state: 0.05
mhou:
  lowest_scale: 1.0
  damping: 2
training:
  fraction: 1.0
  threshold_on_data: true
  wait_for_positivity: true
  vetoes: chi2
