#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: steps.txt has 10 lines.
# Setup: true
simulate 10 9 | tee -a steps.txt
