exec vina --cpu "$1" --receptor receptor.pdbqt --ligand ligand.pdbqt --exhaustiveness 512 --seed 1 \
  --center_x 0 --center_y 0 --center_z 0 --size_x 16 --size_y 16 --size_z 16
