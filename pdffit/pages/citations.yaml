# The papers that a report asks to cite. The sets of nnpdf-data name theirs in their own metadata.

# By pattern of the set's name, of which each set matches one. Where no paper is known, the entry
# says where to look.
data:
  BABAR_*_PLUS_MINUS_*: arXiv:1306.2895
  BELLE_*_PLUS_MINUS: arXiv:1301.6183
  COMPASS_PI_*: arXiv:1604.02695
  COMPASS_KA_*: arXiv:1608.06760
  HERMES_[PK][IA]_*: arXiv:1212.5407
  "[ADOST]*_PLUS_MINUS*": the measurement that Table 1 of arXiv:2204.10331 cites
  "*_A1[PD]_*": the measurement that arXiv:2404.04712 cites
  PHENIX-2009_SHP_*: inspirehep.net/literature/1282448
  PHENIX-2013_SHP_*: inspirehep.net/literature/1396712
  STAR-2006_SHP_*: inspirehep.net/literature/1253360
  STAR-2013_SHP_*: inspirehep.net/literature/1674826
  NMC_LI_D_F2RATIO: arXiv:hep-ex/9504002
  NMC_C_D_F2RATIO: arXiv:hep-ex/9504002 and arXiv:hep-ph/9503291
  NMC_HE_D_F2RATIO: &reevaluated arXiv:hep-ph/9503291
  NMC_CA_D_F2RATIO: *reevaluated
  NMC_*_LI_F2RATIO: *reevaluated
  NMC_*_C_F2RATIO: &unnamed the measurement; our copy, from github.com/NNPDF/yadism, names no paper
  "[!N]*_F2RATIO": *unnamed

# By what a run has: a kind of fit, a process, a process at an order or of a kind, a reference
# set or a feature.
theory:
  always:
    arXiv:2202.02338: EKO, the source of the evolution kernels
  helicity:
    arXiv:2503.11814: NNPDFpol2.0, the method
  unpolarised: &proton
    arXiv:2109.02653: NNPDF4.0, the method
  nuclear:
    <<: *proton
    arXiv:2201.12363: nNNPDF3.0, the dependence of the network on A
  pion: &mapff
    arXiv:2204.10331: MAPFF1.0, the method for fragmentation functions
  kaon: *mapff
  dis:
    arXiv:2401.15187: Yadism, the source of the DIS coefficient functions
  dis nlo: &fonll
    arXiv:1001.2312: FONLL, heavy quarks in DIS
    arXiv:2408.07383: FONLL with coexisting flavour numbers
  dis nnlo: *fonll
  dis helicity:
    arXiv:2401.10127: heavy quarks and target masses in polarised DIS
  target mass:
    arXiv:0709.1775: target-mass corrections
  w nlo:
    arXiv:hep-ph/9512328: the subtraction behind the NLO grids
  jet nlo: &jets
    arXiv:hep-ph/9512328: the subtraction behind the NLO grids
    arXiv:hep-ph/9305239: the one-loop helicity amplitudes of four partons
  dijet nlo: *jets
  sia nnlo:
    arXiv:hep-ph/0604160: the NNLO coefficient functions of e⁺e⁻ → h X
  sidis nlo: &sidis
    arXiv:hep-ph/9711387: the NLO coefficient functions of semi-inclusive DIS
  sidis annlo:
    <<: *sidis
    arXiv:2109.00847: the threshold terms of NNLO in semi-inclusive DIS
  mhou:
    arXiv:1906.10698: the theory covariance from scale variations
  t0:
    arXiv:0912.2276: the t0 method for multiplicative errors
  PineAPPL:
    arXiv:2008.12789: PineAPPL; cite also the source of your tables
  CT18NLO: &ct18
    arXiv:1912.10053: CT18, the unpolarised PDFs
  CT18NNLO: *ct18
  NNPDFpol11_100:
    arXiv:1406.5539: NNPDFpol1.1
