# AmberTools' sander is serial, so a wide job is that many independent copies.
# They are waited for, or Slurm would miss their CPU time.
trap 'kill $(jobs -p); wait' EXIT
for ((i = 0; i < $1; i++)); do
  "$AMBERHOME/bin/sander" -O -i md.in -o "$i.out" -r "$i.rst" -inf "$i.info" &
done
wait -n
