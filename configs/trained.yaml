# What every command that trains takes.
defaults:
  - common
  - _self_

resume: false  # true goes on with the unfinished run in output, or starts it
checkpoint_seconds: 10
report: true  # false skips report.html, which `pdffit report RUN` can make later
