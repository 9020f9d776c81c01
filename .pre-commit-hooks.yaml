- id: jobcoach
  name: jobcoach lint
  description: Check Slurm and PBS job scripts. pre-commit builds jobcoach, and needs Go for that.
  language: golang
  entry: jobcoach lint --only-jobs
  args: [--portable]
  types: [text]
- id: jobcoach-system
  name: jobcoach lint
  description: Check Slurm and PBS job scripts with the jobcoach on PATH.
  language: system
  entry: jobcoach lint --only-jobs
  args: [--portable]
  types: [text]
