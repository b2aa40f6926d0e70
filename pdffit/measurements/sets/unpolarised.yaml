# The DIS sets of NNPDF4.0 (arXiv:2109.02653), by their names in nnpdf-data. `variant` chooses among
# a set's files, and `k_nnlo` names its packaged K-factors. The other keys become columns.

NMC_NC_NOTFIXED_EM-F2: {process: dis, variant: legacy_dw, observable: F2, target: d, denominator: p}
NMC_NC_NOTFIXED_P_EM-SIGMARED: {process: dis, variant: legacy, observable: sigma_r, target: p, current: EM}
SLAC_NC_NOTFIXED_P_EM-F2: &f2 {process: dis, variant: legacy_dw, observable: F2, target: p}
SLAC_NC_NOTFIXED_D_EM-F2: {<<: *f2, target: d}
BCDMS_NC_NOTFIXED_P_EM-F2: *f2
BCDMS_NC_NOTFIXED_D_EM-F2: {<<: *f2, target: d}

CHORUS_CC_NOTFIXED_PB_NU-SIGMARED: &chorus {process: dis, variant: legacy_dw, observable: sigma_nu, target: Pb208, lepton: nu}
CHORUS_CC_NOTFIXED_PB_NB-SIGMARED: {<<: *chorus, lepton: nubar}

# NuTeV's target is mostly iron; A and Z are its means.
NUTEV_CC_NOTFIXED_FE_NU-SIGMARED: &nutev {process: dis, variant: legacy_dw, observable: sigma_dimuon, target: A49.618Z23.403, lepton: nu, k_nnlo: CF_MAS_NUTEV_CC_NU_FE_SIGMARED.dat}
NUTEV_CC_NOTFIXED_FE_NB-SIGMARED: {<<: *nutev, lepton: nubar, k_nnlo: CF_MAS_NUTEV_CC_NB_FE_SIGMARED.dat}

HERA_NC_225GEV_EP-SIGMARED: &hera {process: dis, variant: legacy, observable: sigma_r, target: p, lepton: e+, current: NC}
HERA_NC_251GEV_EP-SIGMARED: *hera
HERA_NC_300GEV_EP-SIGMARED: *hera
HERA_NC_318GEV_EP-SIGMARED: *hera
HERA_NC_318GEV_EM-SIGMARED: {<<: *hera, lepton: e-}
HERA_CC_318GEV_EP-SIGMARED: {<<: *hera, current: CC}
HERA_CC_318GEV_EM-SIGMARED: {<<: *hera, current: CC, lepton: e-}

# Without a lepton, the mean of electrons and positrons.
HERA_NC_318GEV_EAVG_CHARM-SIGMARED: &heavy {process: dis, variant: legacy, observable: sigma_r_c, target: p, current: NC}
HERA_NC_318GEV_EAVG_BOTTOM-SIGMARED: {<<: *heavy, observable: sigma_r_b}
