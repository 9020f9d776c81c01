#!/bin/bash
#SBATCH --job-name=align
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
module load bwa
#SBATCH --time=12:00:00

bwa mem ref.fa reads.fq > aligned.sam
