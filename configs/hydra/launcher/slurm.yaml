# One Slurm job for each job of a sweep. Override any key: hydra.launcher.partition=gpu.
defaults:
  - submitit_slurm
  - _self_

name: pdffit
cpus_per_task: 8
mem_gb: 12
gpus_per_node: null  # 1 gives each job a GPU
timeout_min: 60
max_num_timeout: 10  # a job that runs out of time is queued again, and with resume=true goes on
