#!/bin/bash
#SBATCH --job-name=align --partition=short
#SBATCH --nodes=1 --ntasks=1 --cpus-per-task=16 --gpus=1
#SBATCH --mem=900G
#SBATCH --time=12:00:00
bwa mem ref.fa reads.fq > aligned.sam
