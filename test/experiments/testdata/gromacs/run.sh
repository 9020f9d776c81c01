export OMP_NUM_THREADS=$1
exec gmx mdrun -s md.tpr -ntmpi 1 -ntomp "$1" -pin off -v
