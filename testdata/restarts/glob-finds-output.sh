#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: one count for each of a.txt and b.txt, and no count of a count.
# Setup: seq 3 > a.txt; seq 5 > b.txt
for f in *.txt; do
  analyse 45 "$f" > "$f.count.txt"
done
