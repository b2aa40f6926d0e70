# Semi-inclusive A1, by the names of the files in MapCollaboration/Denali.
# HERMES has divided the deuteron's D-state factor out of these, and COMPASS has not.
COMPASS_A1D_KA_MINUS: &a1 {source: Denali, process: sidis}
COMPASS_A1D_KA_PLUS: *a1
COMPASS_A1D_PI_MINUS: *a1
COMPASS_A1D_PI_PLUS: *a1
COMPASS_A1P_KA_MINUS: *a1
COMPASS_A1P_KA_PLUS: *a1
COMPASS_A1P_PI_MINUS: *a1
COMPASS_A1P_PI_PLUS: *a1
HERMES_2018_A1D_KA_MINUS: &corrected {<<: *a1, d_state: corrected}
HERMES_2018_A1D_KA_PLUS: *corrected
HERMES_2018_A1D_PI_MINUS: *corrected
HERMES_2018_A1D_PI_PLUS: *corrected
HERMES_2018_A1P_PI_MINUS: *a1
HERMES_2018_A1P_PI_PLUS: *a1

# Neutral pions at RHIC, from NNPDF's repository: the nnpdf-data package lacks them.
PHENIX-2009_SHP_200GEV_PI0_ALL: &at200 {source: nnpdf, process: pi0, observable: A_LL, hadron: pi0, sqrt_s: 200}
STAR-2006_SHP_200GEV_PI0_ALL: *at200
PHENIX-2013_SHP_510GEV_PI0_ALL: &at510 {<<: *at200, sqrt_s: 510}
STAR-2013_SHP_510GEV_PI0_ALL-LOWRAP: *at510
STAR-2013_SHP_510GEV_PI0_ALL-HIGHRAP: *at510
