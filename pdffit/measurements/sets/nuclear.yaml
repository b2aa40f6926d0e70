# Ratios of F2 per nucleon between two targets. The experiments corrected them to isoscalar targets,
# so Z = A/2. In a name, N is nitrogen.
# `repeats` gives the first and last of the rows, from 1, that hold nothing beyond the sets in `of`.

BCDMS_FE_D_F2RATIO: &ratio {process: dis, source: yadism, observable: F2, file: bcdms_fe_d.data, target: A56Z28, denominator: d}
BCDMS_N_D_F2RATIO: {<<: *ratio, file: bcdms_n_d.data, target: A14Z7, denominator: d}
EMC_C_D_F2RATIO: {<<: *ratio, file: emc_c_d.data, target: A12Z6, denominator: d}
EMC_CA_D_F2RATIO: {<<: *ratio, file: emc_ca_d.data, target: A40Z20, denominator: d}
EMC_CU_D_F2RATIO: {<<: *ratio, file: emc_cu_d.data, target: A64Z32, denominator: d,
  repeats: {rows: [10, 18], of: [EMC_CU_D_F2RATIO]}}  # rows 1 to 9 again
EMC_FE_D_F2RATIO: {<<: *ratio, file: emc_fe_d.data, target: A56Z28, denominator: d}
EMC_SN_D_F2RATIO: {<<: *ratio, file: emc_sn_d.data, target: A119Z59.5, denominator: d}
FNAL_C_D_F2RATIO: {<<: *ratio, file: fnal_c_d.data, target: A12Z6, denominator: d}
FNAL_CA_D_F2RATIO: {<<: *ratio, file: fnal_ca_d.data, target: A40Z20, denominator: d}
FNAL_PB_D_F2RATIO: {<<: *ratio, file: fnal_pb_d.data, target: A208Z104, denominator: d}
FNAL_XE_D_F2RATIO: {<<: *ratio, file: fnal_xe_d.data, target: A131Z65.5, denominator: d}
NMC_AL_C_F2RATIO: {<<: *ratio, file: nmc_al_c.data, target: A27Z13.5, denominator: A12Z6}
NMC_BE_C_F2RATIO: {<<: *ratio, file: nmc_be_c.data, target: A9Z4.5, denominator: A12Z6}
NMC_C_D_F2RATIO: {<<: *ratio, file: nmc_c_d.data, target: A12Z6, denominator: d}
NMC_C_LI_F2RATIO: {<<: *ratio, file: nmc_c_li.data, target: A12Z6, denominator: A6Z3}
NMC_CA_C_F2RATIO: {<<: *ratio, file: nmc_ca_c.data, target: A40Z20, denominator: A12Z6,
  repeats: {rows: [16, 40], of: [NMC_CA_LI_F2RATIO, NMC_C_LI_F2RATIO]}}  # their quotient
NMC_CA_D_F2RATIO: {<<: *ratio, file: nmc_ca_d.data, target: A40Z20, denominator: d}
NMC_CA_LI_F2RATIO: {<<: *ratio, file: nmc_ca_li.data, target: A40Z20, denominator: A6Z3}
NMC_FE_C_F2RATIO: {<<: *ratio, file: nmc_fe_c.data, target: A56Z28, denominator: A12Z6}
NMC_HE_D_F2RATIO: {<<: *ratio, file: nmc_he_d.data, target: A4Z2, denominator: d}
NMC_LI_D_F2RATIO: {<<: *ratio, file: nmc_li_d.data, target: A6Z3, denominator: d}
NMC_PB_C_F2RATIO: {<<: *ratio, file: nmc_pb_c.data, target: A208Z104, denominator: A12Z6}
NMC_SN_C_F2RATIO: {<<: *ratio, file: nmc_sn_c.data, target: A119Z59.5, denominator: A12Z6}
SLAC_AG_D_F2RATIO: {<<: *ratio, file: slac_ag_d.data, target: A108Z54, denominator: d}
SLAC_AL_D_F2RATIO: {<<: *ratio, file: slac_al_d.data, target: A27Z13.5, denominator: d}
SLAC_AU_D_F2RATIO: {<<: *ratio, file: slac_au_d.data, target: A197Z98.5, denominator: d}
SLAC_BE_D_F2RATIO: {<<: *ratio, file: slac_be_d.data, target: A9Z4.5, denominator: d}
SLAC_C_D_F2RATIO: {<<: *ratio, file: slac_c_d.data, target: A12Z6, denominator: d}
SLAC_CA_D_F2RATIO: {<<: *ratio, file: slac_ca_d.data, target: A40Z20, denominator: d}
SLAC_FE_D_F2RATIO: {<<: *ratio, file: slac_fe_d.data, target: A56Z28, denominator: d}
SLAC_HE_D_F2RATIO: {<<: *ratio, file: slac_he_d.data, target: A4Z2, denominator: d}
