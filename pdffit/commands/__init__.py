"""One module per command, each with a `run` from a checked config to a run folder."""
