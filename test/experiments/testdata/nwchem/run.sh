export NWCHEM_BASIS_LIBRARY=${NWCHEM_BASIS_LIBRARY:-/usr/share/nwchem/libraries/}
exec mpirun --oversubscribe --bind-to none -np "$1" nwchem water.nw
