# The data sets that have a theory, by their names in nnpdf-data, with what their files leave out.
# Every key but `process` becomes a column of the set's kinematics.

COMPASS15_NC_NOTFIXED_MUP_G1: {process: dis, observable: g1, target: p}
COMPASS15_NC_NOTFIXED_MUD_G1: {process: dis, observable: g1, target: d}
# In spite of its name, its values and errors are those of A1 in the experiment's HEPData table.
E142_NC_NOTFIXED_EN_G1: {process: dis, observable: g1, target: "n", erratum: {observable: A1}}
E143_NC_NOTFIXED_EP_G1: {process: dis, observable: g1, target: p}
E143_NC_NOTFIXED_ED_G1: {process: dis, observable: g1, target: d}
E154_NC_9GEV_EN_G1: {process: dis, observable: g1, target: "n"}
E155_NC_9GEV_EP_G1F1RATIO: {process: dis, observable: g1/F1, target: p}
E155_NC_9GEV_EN_G1F1RATIO: {process: dis, observable: g1/F1, target: "n"}
EMC_NC_NOTFIXED_MUP_G1: {process: dis, observable: g1, target: p}
HERMES97_NC_7GEV_EN_G1: {process: dis, observable: g1, target: "n"}
HERMES_NC_7GEV_EP_G1: {process: dis, observable: g1, target: p}
HERMES_NC_7GEV_ED_G1: {process: dis, observable: g1, target: d}
JLABE06_NC_3GEV_EN_G1F1RATIO: {process: dis, observable: g1/F1, target: "n"}
JLABE97_NC_NOTFIXED_EN_G1: {process: dis, observable: g1, target: "n"}
JLABE99_NC_3GEV_EN_G1F1RATIO: {process: dis, observable: g1/F1, target: "n"}
JLABEG1B_NC_NOTFIXED_EP_G1F1RATIO: {process: dis, observable: g1/F1, target: p}
JLABEG1B_NC_NOTFIXED_ED_G1F1RATIO: {process: dis, observable: g1/F1, target: d}
JLABEG1DVCS_NC_3GEV_EP_G1F1RATIO: {process: dis, observable: g1/F1, target: p}
JLABEG1DVCS_NC_5GEV_ED_G1F1RATIO: {process: dis, observable: g1/F1, target: d}
SMC_NC_NOTFIXED_MUP_G1: {process: dis, observable: g1, target: p}
SMC_NC_NOTFIXED_MUD_G1: {process: dis, observable: g1, target: d}
SMCSX_NC_17GEV_MUP_G1F1RATIO: {process: dis, observable: g1/F1, target: p}
SMCSX_NC_24GEV_MUD_G1F1RATIO: {process: dis, observable: g1/F1, target: d}

# Projections for the electron-ion colliders, as templates for `pdffit pseudodata`.
# ATHENA at 140 GeV is left out: nnpdf-data has no values or errors for it.
ATHENA_NC_29GEV_EP_ALL: &athena {process: dis, observable: A_LL, target: p}
ATHENA_NC_45GEV_EP_ALL: *athena
ATHENA_NC_63GEV_EP_ALL: *athena
ATHENA_NC_105GEV_EP_ALL: *athena
EIC_NC_43GEV_EP_G1F1CHARMRATIO: &charm {process: dis, observable: g1c/F1c, target: p}
EIC_NC_67GEV_EP_G1F1CHARMRATIO: *charm
EIC_NC_211GEV_EP_G1F1CHARMRATIO: *charm
EICC_NC_15GEV_EP_G1F1CHARMRATIO: *charm
EICC_NC_22GEV_EP_G1F1CHARMRATIO: *charm

# The lepton's transverse energy lies between ET_min and ET_max, in GeV.
STAR_WMWP_510GEV_WM-AL: {process: w, observable: A_L, charge: -1, ET_min: 25, ET_max: 50}
STAR_WMWP_510GEV_WP-AL: {process: w, observable: A_L, charge: 1, ET_min: 25, ET_max: 50}

# A range of |η| stands for its positive half, since the two beams are alike.
PHENIX_1JET_200GEV_ALL: {process: jet, observable: A_LL, R_cone: 1.0}
STAR-2005_1JET_200GEV_ALL: {process: jet, observable: A_LL, R_cone: 0.4}
STAR-2006_1JET_200GEV_ALL: {process: jet, observable: A_LL, R_cone: 0.7}
STAR-2009_1JET_200GEV_CC-ALL: &jet {process: jet, observable: A_LL, R_antikt: 0.6}
STAR-2009_1JET_200GEV_CF-ALL: *jet
STAR-2012_1JET_510GEV_ALL: {<<: *jet, R_antikt: 0.5}
STAR-2013_1JET_510GEV_ALL: {<<: *jet, R_antikt: 0.5}
STAR-2015_1JET_200GEV_CC-ALL: *jet
STAR-2015_1JET_200GEV_CF-ALL: *jet

# `sides` says where the second jet's range of η lies: as given (same), mirrored (opposite) or
# either way (both). pT_min and pT_2_min are the cuts on the harder and the softer jet, in GeV.
# All of 2013 has |Δη| < 1.6, but only the ranges of topology D reach that far.
STAR-2009_2JET_200GEV_A-ALL: &star200 {process: dijet, observable: A_LL, sqrt_s: 200, pT_min: 8, pT_2_min: 6, R_antikt: 0.6, sides: same}
STAR-2009_2JET_200GEV_B-ALL: *star200
STAR-2009_2JET_200GEV_C-ALL: *star200
STAR-2009_2JET_200GEV_MIDRAP_SS-ALL: *star200
STAR-2009_2JET_200GEV_MIDRAP_OS-ALL: {<<: *star200, sides: opposite}
STAR-2012_2JET_510GEV_A-ALL: &star2012 {<<: *star200, sqrt_s: 510, R_antikt: 0.5}
STAR-2012_2JET_510GEV_B-ALL: {<<: *star2012, sides: both}
STAR-2012_2JET_510GEV_C-ALL: {<<: *star2012, sides: both}
STAR-2012_2JET_510GEV_D-ALL: {<<: *star2012, sides: opposite}
STAR-2013_2JET_510GEV_A-ALL: &star2013 {<<: *star2012, pT_min: 7, pT_2_min: 5}
STAR-2013_2JET_510GEV_B-ALL: {<<: *star2013, sides: both}
STAR-2013_2JET_510GEV_C-ALL: {<<: *star2013, sides: both}
STAR-2013_2JET_510GEV_D-ALL: {<<: *star2013, sides: opposite, delta_eta_max: 1.6}
STAR-2015_2JET_200GEV_MIDRAP_SS-ALL: *star200
STAR-2015_2JET_200GEV_MIDRAP_OS-ALL: {<<: *star200, sides: opposite}
