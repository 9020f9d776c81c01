#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: result.txt is "reads.fq 100".
# Setup: seq 100 | gzip > reads.fq.gz
set -e
gunzip reads.fq.gz
analyse 90 reads.fq > result.txt
