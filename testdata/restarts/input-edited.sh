#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: result.txt has 9 lines, although its owner has since changed steps for the next job.
# Setup: echo 9 > steps
# Meanwhile: echo 3 > steps
simulate "$(cat steps)" 10 > result.txt
