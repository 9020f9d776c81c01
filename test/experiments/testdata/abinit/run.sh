export ABI_PSPDIR=${ABI_PSPDIR:-/usr/share/abinit/psp}
exec mpirun --oversubscribe --bind-to none -np "$1" abinit silicon.abi
