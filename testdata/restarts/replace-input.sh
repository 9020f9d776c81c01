#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: values.txt has 2, 4 and 6.
# Setup: seq 3 > values.txt
awk '{print 2 * $1}' values.txt > doubled
mv doubled values.txt
analyse 90 values.txt > result.txt
