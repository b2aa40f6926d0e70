"""Perturbative QCD on an x grid: flavours, the coupling and DGLAP evolution."""
