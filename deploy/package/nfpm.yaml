# scripts/package sets the variables, and fills dist/stage. Paths start at the repository's root.
name: jobcoach
arch: ${GOARCH}
version: ${VERSION}
version_schema: none
maintainer: ${PACKAGER}
section: admin
priority: optional
description: |-
  teaches Slurm and PBS users to ask for what their jobs use
  It checks a script when it is submitted, watches the job while it runs, and
  mails its owner the line to change. Installing it starts no service, and
  leaves sbatch and qsub as they are.
umask: 0o022

contents:
  - {src: dist/stage/jobcoach, dst: /usr/bin/jobcoach, file_info: {mode: 0o755}}
  - {src: dist/stage/jobcoach-submit, dst: /usr/bin/jobcoach-submit, file_info: {mode: 0o755}}
  - {src: jobcoach, dst: /usr/bin/calccpu, type: symlink}
  - {src: jobcoach, dst: /usr/bin/calcmem, type: symlink}

  # A folder for each scheduler, so that a site's PATH gains no command of the other.
  - {src: ../../../../bin/jobcoach-submit, dst: /usr/lib/jobcoach/bin/slurm/sbatch, type: symlink}
  - {src: ../../../../bin/jobcoach-submit, dst: /usr/lib/jobcoach/bin/pbs/qsub, type: symlink}
  - {src: deploy/package/profile.sh, dst: /usr/share/jobcoach/profile.sh, file_info: {mode: 0o644}}
  - {src: deploy/slurm/cli_filter.lua, dst: /usr/share/jobcoach/slurm/cli_filter.lua, file_info: {mode: 0o644}}
  - {src: deploy/slurm/job_submit.lua, dst: /usr/share/jobcoach/slurm/job_submit.lua, file_info: {mode: 0o644}}
  - {src: deploy/pbs/queuejob.py, dst: /usr/share/jobcoach/pbs/queuejob.py, file_info: {mode: 0o644}}

  - {src: deploy/systemd/jobcoach.service, dst: /usr/lib/systemd/system/jobcoach.service, file_info: {mode: 0o644}}
  - {src: deploy/systemd/jobcoach-agent.service, dst: /usr/lib/systemd/system/jobcoach-agent.service, file_info: {mode: 0o644}}

  - {src: dist/stage/jobcoach.bash, dst: /usr/share/bash-completion/completions/jobcoach}
  - {src: dist/stage/jobcoach.fish, dst: /usr/share/fish/vendor_completions.d/jobcoach.fish}
  - {src: dist/stage/jobcoach.zsh, dst: /usr/share/zsh/vendor-completions/_jobcoach, packager: deb}
  - {src: dist/stage/jobcoach.zsh, dst: /usr/share/zsh/site-functions/_jobcoach, packager: rpm}
  - {src: dist/stage/man1/*.gz, dst: /usr/share/man/man1/}
  - {src: dist/stage/doc, dst: /usr/share/doc/jobcoach, type: tree}

  # rpm removes only the folders that are listed.
  - {dst: /etc/jobcoach, type: dir}
  - {dst: /usr/lib/jobcoach, type: dir}
  - {dst: /usr/lib/jobcoach/bin, type: dir}
  - {dst: /usr/lib/jobcoach/bin/pbs, type: dir}
  - {dst: /usr/lib/jobcoach/bin/slurm, type: dir}
  - {dst: /usr/share/jobcoach, type: dir}
  - {dst: /usr/share/jobcoach/pbs, type: dir}
  - {dst: /usr/share/jobcoach/slurm, type: dir}

scripts:
  postinstall: deploy/package/after-install
  preremove: deploy/package/before-remove
  postremove: deploy/package/after-remove

rpm:
  # In place of the builder's host name, so that a build can be repeated.
  buildhost: localhost
