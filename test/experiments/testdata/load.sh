#!/bin/bash
# load.sh FIRST AGAIN PERCENT: lasts FIRST seconds, or AGAIN after a restart, and uses that
# percentage of one core. It notes its start and its end in a file of its own.
# With LINGER set, it takes that many seconds to die.
# jobcoach restart=yes
set -e
((${LINGER:-0} == 0)) || trap 'sleep "$LINGER"; trap - TERM; kill $$' TERM
task=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
notes=runs.${task:-$SLURM_JOB_ID}
length=$1
[[ ! -e $notes ]] || length=$2
echo "start $EPOCHREALTIME" >>"$notes"
(($3 > 0)) || sleep "$length"
# It goes by its CPU time, so that a crowded machine does not make it look idle.
while (($3 > 0 && SECONDS < length)); do
  read -ra stat </proc/$$/stat
  ((stat[13] + stat[14] < $3 * (SECONDS + 1))) || sleep 1
done
echo "end $EPOCHREALTIME" >>"$notes"
