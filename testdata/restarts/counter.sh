#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: next is 8, and run7.out is the only result.
# Setup: echo 7 > next; seq 100 > in.txt
n=$(cat next)
echo $((n + 1)) > next
analyse 90 in.txt > "run$n.out"
