# Training curves go to training.csv in the run folder, and nothing leaves the machine.
kind: csv
