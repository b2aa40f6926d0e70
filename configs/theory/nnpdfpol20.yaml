# NNPDF's theory cards 41100020, 41100010 and 41100000. Masses and scales are in GeV.
order: nnlo
alphas: 0.118  # at MZ
mc: 1.51
mb: 4.92
q0: 1.0
solution: truncated  # or exact, for both the evolution and αs
target_mass: 0.938  # 0 turns target-mass corrections off
unpolarised: auto  # CT18NNLO at NNLO, CT18NLO below; or any set
errata: true  # false keeps the mistakes of eko and yadism that docs/errata.md lists
pion: auto  # the fragmentation functions of π⁺: our own fit of this order, or any set
kaon: auto  # those of K⁺
