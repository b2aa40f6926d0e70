"""The colour factors of SU(N), two values of Riemann's ζ, and the unit of cross sections."""

from scipy.special import zeta

N = 3
CA, CF, TF = N, (N**2 - 1) / (2 * N), 1 / 2
ZETA2, ZETA3 = zeta(2), zeta(3)

PICOBARNS = 0.3893793721e9
"""In 1/GeV², which is (ħc)²."""
