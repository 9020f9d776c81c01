# A box of water.
printf '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spce.itp"\n[ system ]\nWater\n[ molecules ]\n' >topol.top
gmx solvate -cs spc216.gro -box 3.72412 -o water.gro -p topol.top
gmx grompp -f md.mdp -c water.gro -p topol.top -o md.tpr
