#!/bin/bash
# job.sh PROGRAM WIDTH START SECONDS
# Runs PROGRAM with WIDTH ranks or threads, and succeeds if it lasted SECONDS.
program=$1 width=$2 start=$3 seconds=$4
mkdir "$SLURM_JOB_ID" && cp "$program"/* "$SLURM_JOB_ID" && cd "$SLURM_JOB_ID" || exit

# The sandbox's nodes are one machine, so mpirun starts its ranks by itself.
export OMP_NUM_THREADS=1 OMPI_MCA_ras=^slurm OMPI_MCA_plm=isolated

case $start in
  sleep) sleep "$seconds" ;;
  serial) timeout "$seconds" sha256sum /dev/zero ;;
esac

SECONDS=0
timeout --foreground --kill-after=10 "$seconds" bash run.sh "$width"
status=$?
((status == 124 || (status == 137 && SECONDS >= seconds))) && exit 0
echo "$program ended by itself after ${SECONDS}s, with status $status"
exit 1
