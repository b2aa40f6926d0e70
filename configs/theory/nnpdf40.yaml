# NNPDF's theory card 40001000: NNPDF4.0 with perturbative charm. Masses and scales are in GeV.
order: nnlo
alphas: 0.118  # at MZ
mc: 1.51
mb: 4.92
q0: 1.0
solution: truncated  # or exact, for both the evolution and αs
target_mass: 0.938  # 0 turns target-mass corrections off
damping: 2  # FONLL's massless-minus-asymptotic difference has the factor (1 - m²/Q²)^damping
unpolarised: auto  # CT18NNLO at NNLO, CT18NLO below; or any set
errata: true  # false keeps the mistakes of eko and yadism that docs/errata.md lists
