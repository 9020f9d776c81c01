#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: result.txt is "in.txt 100", and in.txt is in done.
# Setup: mkdir done; seq 100 > in.txt
trap 'mv in.txt done/' EXIT
analyse 90 in.txt > result.txt
