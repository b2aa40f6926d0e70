"""Tools on ensembles of replicas: compression, Hessian conversion and reweighting."""
