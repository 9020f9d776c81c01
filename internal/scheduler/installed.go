package scheduler

import (
	"cmp"
	"os"
	"os/exec"

	"jobcoach/internal/script/directive"
)

// Installed reports which scheduler this machine has, without running anything.
// Slurm comes first, because it ships stand-ins for the commands of PBS.
func Installed() directive.Dialect {
	if _, err := exec.LookPath("squeue"); err == nil {
		return directive.Slurm
	}
	return InstalledPBS()
}

// InstalledPBS tells the two kinds of PBS apart, or returns "".
func InstalledPBS() directive.Dialect {
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	switch _, err := exec.LookPath("qstat"); {
	case err != nil:
		return ""
	case exists(cmp.Or(os.Getenv("PBS_CONF_FILE"), "/etc/pbs.conf")):
		return directive.PBS
	case exists("/var/spool/torque/server_name") || exists("/var/lib/torque/server_name"):
		return directive.Torque
	}
	return ""
}
