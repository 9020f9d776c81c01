export ESPRESSO_PSEUDO=${ESPRESSO_PSEUDO:-/usr/share/espresso/pseudo}
exec mpirun --oversubscribe --bind-to none -np "$1" pw.x -in silicon.in
