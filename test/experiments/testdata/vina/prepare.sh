# A zigzag chain of ten carbons, to dock into a hollow in a lattice of atoms.
awk 'function atom(file, n, type, x, y, z) {
  printf "ATOM  %5d  %-3s UNK A   1    %8.3f%8.3f%8.3f  1.00  0.00    %6.3f %-2s\n", n, substr(type, 1, 1), x, y, z, 0, type >file
}
BEGIN {
  for (x = -12; x <= 12; x += 3) for (y = -12; y <= 12; y += 3) for (z = -12; z <= 12; z += 3)
    if (x * x + y * y + z * z > 64) { n++; atom("receptor.pdbqt", n, n % 5 ? "C" : "OA", x, y, z) }
  ligand = "ligand.pdbqt"
  print "ROOT" >ligand
  for (i = 1; i <= 10; i++) {
    if (i == 3) print "ENDROOT" >ligand
    if (i >= 3 && i <= 9) printf "BRANCH %3d %3d\n", i - 1, i >ligand
    atom(ligand, i, "C", 1.26 * (i - 5), 0.88 * (i % 2), 0)
  }
  for (i = 9; i >= 3; i--) printf "ENDBRANCH %3d %3d\n", i - 1, i >ligand
  print "TORSDOF 7" >ligand
}'
