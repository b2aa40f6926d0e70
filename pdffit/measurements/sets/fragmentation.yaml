# The data of MAPFF1.0, by the names of their files in MapCollaboration/MontBlanc.
# z_above and z_below are cuts of the set's own, on z or on the whole of a bin.
# The systematic errors of a partly_correlated set are split by data.compass_correlation.
# `repeats` is as in nuclear.yaml. BABAR's two definitions of a hadron are made from the same events.
ALEPH_PI_PLUS_MINUS: &sia {source: MontBlanc, process: sia}
BABAR_PI_PLUS_MINUS_CONVENTIONAL: {<<: *sia, z_above: 0.076, repeats: {rows: [1, 45], of: [BABAR_PI_PLUS_MINUS_PROMPT]}}
BABAR_PI_PLUS_MINUS_PROMPT: {<<: *sia, z_above: 0.076}
BELLE_PI_PLUS_MINUS: *sia
DELPHI_PI_PLUS_MINUS: *sia
DELPHI_PI_PLUS_MINUS_B: *sia
DELPHI_PI_PLUS_MINUS_UDS: *sia
OPAL_PI_PLUS_MINUS: *sia
SLD_PI_PLUS_MINUS: *sia
SLD_PI_PLUS_MINUS_B: *sia
SLD_PI_PLUS_MINUS_C: *sia
SLD_PI_PLUS_MINUS_UDS: *sia
TASSO_12_PI_PLUS_MINUS: *sia
TASSO_14_PI_PLUS_MINUS: *sia
TASSO_22_PI_PLUS_MINUS: *sia
TASSO_30_PI_PLUS_MINUS: *sia
TASSO_34_PI_PLUS_MINUS: *sia
TASSO_44_PI_PLUS_MINUS: *sia
TOPAZ_PI_PLUS_MINUS: *sia
TPC_PI_PLUS_MINUS: *sia
ALEPH_KA_PLUS_MINUS: *sia
BABAR_KA_PLUS_MINUS_CONVENTIONAL: {<<: *sia, z_above: 0.2}
BABAR_KA_PLUS_MINUS_PROMPT: {<<: *sia, z_above: 0.2, repeats: {rows: [1, 45], of: [BABAR_KA_PLUS_MINUS_CONVENTIONAL]}}
BELLE_KA_PLUS_MINUS: *sia
DELPHI_KA_PLUS_MINUS: *sia
DELPHI_KA_PLUS_MINUS_B: *sia
DELPHI_KA_PLUS_MINUS_UDS: *sia
OPAL_KA_PLUS_MINUS: *sia
SLD_KA_PLUS_MINUS: *sia
SLD_KA_PLUS_MINUS_B: *sia
SLD_KA_PLUS_MINUS_C: *sia
SLD_KA_PLUS_MINUS_UDS: *sia
TASSO_12_KA_PLUS_MINUS: *sia
TASSO_14_KA_PLUS_MINUS: *sia
TASSO_22_KA_PLUS_MINUS: *sia
TASSO_30_KA_PLUS_MINUS: *sia
TASSO_34_KA_PLUS_MINUS: *sia
TASSO_44_KA_PLUS_MINUS: *sia
TOPAZ_KA_PLUS_MINUS: *sia
TPC_KA_PLUS_MINUS: *sia
COMPASS_PI_MINUS: &compass {source: MontBlanc, process: sidis, partly_correlated: true}
COMPASS_PI_PLUS: *compass
HERMES_PI_MINUS_DEUTERON: &hermes {source: MontBlanc, process: sidis, z_above: 0.2, z_below: 0.8}
HERMES_PI_MINUS_PROTON: *hermes
HERMES_PI_PLUS_DEUTERON: *hermes
HERMES_PI_PLUS_PROTON: *hermes
COMPASS_KA_MINUS: *compass
COMPASS_KA_PLUS: *compass
HERMES_KA_MINUS_DEUTERON: *hermes
HERMES_KA_MINUS_PROTON: *hermes
HERMES_KA_PLUS_DEUTERON: *hermes
HERMES_KA_PLUS_PROTON: *hermes
