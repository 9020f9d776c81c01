#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: run/result.txt has 10 lines, and there is no other result.
# Setup: true
mkdir run && cd run
simulate 10 9 > result.txt
