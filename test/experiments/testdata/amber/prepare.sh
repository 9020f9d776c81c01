# A short peptide in implicit water.
"$AMBERHOME/bin/tleap" -f - <<'LEAP'
source leaprc.protein.ff14SB
peptide = sequence { ACE ALA GLY SER LEU ALA VAL GLY THR ALA NME }
saveamberparm peptide prmtop inpcrd
quit
LEAP
test -s prmtop
