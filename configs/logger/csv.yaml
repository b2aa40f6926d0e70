# Training curves go to training.csv in the run folder.
kind: csv
