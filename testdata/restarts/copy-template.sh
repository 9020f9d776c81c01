#!/bin/bash
#SBATCH -c 8 --mem=1G -t 20
# Right result: run has in.txt and result.txt, and no folder.
# Setup: mkdir template; seq 100 > template/in.txt
cp -r template run
analyse 90 run/in.txt > run/result.txt
