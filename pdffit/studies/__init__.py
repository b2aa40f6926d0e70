"""Studies of the method itself: the k-fold search for a model, and closure tests."""
