# What every command with an experiment takes.
defaults:
  - data: nnpdfpol20
  - theory: nnpdfpol20
  - mhou: seven_point
  - model: helicity
  - training: nnpdfpol20
  - method: faithful
  - optional method/models: ${method}_${model}
  - optional method/trainings: ${method}_${training}
  - logger: csv
  - _self_
  - override hydra/job_logging: none

name: pdffit  # of the LHAPDF set
output: null  # the run folder; null makes a new one under runs/
replicas: 100
first_replica: 1
seed: 0
device: auto
workers: null  # training processes; null gives each core one
extra_data: []  # your own data files, added to data.sets
nuclei: []  # for a nuclear fit, more sets to write, such as [O16,A100Z44]

# Hydra itself writes nothing, except the list of a sweep's jobs.
hydra:
  run: {dir: .}
  sweep: {dir: "${sweep_folder:${output}}", subdir: "${hydra.job.num}"}
  output_subdir: null
  job: {chdir: false}
