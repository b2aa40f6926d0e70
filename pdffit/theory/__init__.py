"""From partonic weights to FK tables, predictions and the theory covariance."""
