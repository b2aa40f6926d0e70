# The pion data of MAPFF1.0 (arXiv:2204.10331, Section 2).
sets:
  - ALEPH_PI_PLUS_MINUS
  - BABAR_PI_PLUS_MINUS_PROMPT
  - BELLE_PI_PLUS_MINUS
  - DELPHI_PI_PLUS_MINUS
  - DELPHI_PI_PLUS_MINUS_B
  - DELPHI_PI_PLUS_MINUS_UDS
  - OPAL_PI_PLUS_MINUS
  - SLD_PI_PLUS_MINUS
  - SLD_PI_PLUS_MINUS_B
  - SLD_PI_PLUS_MINUS_UDS
  - TASSO_12_PI_PLUS_MINUS
  - TASSO_14_PI_PLUS_MINUS
  - TASSO_22_PI_PLUS_MINUS
  - TASSO_30_PI_PLUS_MINUS
  - TASSO_34_PI_PLUS_MINUS
  - TASSO_44_PI_PLUS_MINUS
  - TOPAZ_PI_PLUS_MINUS
  - TPC_PI_PLUS_MINUS
  - COMPASS_PI_MINUS
  - COMPASS_PI_PLUS
  - HERMES_PI_MINUS_DEUTERON
  - HERMES_PI_MINUS_PROTON
  - HERMES_PI_PLUS_DEUTERON
  - HERMES_PI_PLUS_PROTON
exclude: []
processes: null  # [sia] or [sidis] keeps that process alone
q2_min: 4.0  # GeV², on the mean Q² of a SIDIS bin
w2_min: 0.0  # the SIDIS bins have cuts of their own
z_min: 0.075  # for SIA
z_min_at_pole: 0.02
z_max: 0.9
compass_correlation: 0.8  # the correlated share of COMPASS's systematic errors
cut_rows_pin: true  # the paper's χ²: rows that are cut stay in the covariance, with no residual
t0: null  # the covariance has the measured values
