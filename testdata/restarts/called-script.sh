#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: table.csv has 9 lines.
# Setup: seq 100 > in.txt; echo 'analyse 10 in.txt >> "$1"' > add-row.sh
for i in 1 2 3 4 5 6 7 8 9; do
  bash add-row.sh table.csv
done
