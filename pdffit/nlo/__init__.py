"""The generator of NLO grids for RHIC. The fit reads its grids, and never imports it."""
