#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: fit.txt has 10 lines.
# Setup: cp $HARM/fit.py .
python3 fit.py
