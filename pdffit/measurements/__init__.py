"""Data sets, their cuts and their covariance."""
