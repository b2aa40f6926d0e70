# Also sends the config, the curves, the χ² table and the run folder to Weights & Biases.
kind: wandb
project: pdffit
entity: null
offline: false  # true keeps it all in the run folder, for `wandb sync`
