package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/cli"
)

func unitSettings(t *testing.T, unit string) map[string]string {
	t.Helper()
	settings := map[string]string{}
	for line := range strings.Lines(readFile(t, "systemd/"+unit)) {
		if key, value, found := strings.Cut(strings.TrimSpace(line), "="); found && !strings.HasPrefix(key, "#") {
			settings[key] = value
		}
	}
	return settings
}

// What these would break fails quietly: a log is not copied, or a GPU is not seen.
func TestHardeningLeavesWhatTheCodeNeeds(t *testing.T) {
	server := unitSettings(t, "jobcoach.service")
	assert.Subset(t, strings.Fields(server["CapabilityBoundingSet"]), []string{"CAP_SETUID", "CAP_SETGID", "CAP_KILL"})
	assert.Equal(t, "mixed", server["KillMode"])
	assert.NotEqual(t, "strict", server["ProtectSystem"])
	for _, key := range []string{"ProtectHome", "PrivateTmp", "PrivateUsers", "NoNewPrivileges", "DynamicUser"} {
		assert.NotContains(t, server, key)
	}
	agent := unitSettings(t, "jobcoach-agent.service")
	assert.Subset(t, strings.Fields(agent["CapabilityBoundingSet"]), []string{"CAP_SYS_PTRACE", "CAP_DAC_READ_SEARCH"})
	for _, key := range []string{"PrivateDevices", "ProtectClock", "ProtectProc", "ProcSubset", "PrivateTmp", "PrivateUsers"} {
		assert.NotContains(t, agent, key)
	}
}

func TestUnitsRunOurCommandsAndSystemdAcceptsThem(t *testing.T) {
	for _, unit := range []string{"jobcoach.service", "jobcoach-agent.service"} {
		t.Run(unit, func(t *testing.T) {
			start := strings.Fields(unitSettings(t, unit)["ExecStart"])
			require.Equal(t, "/usr/bin/jobcoach", start[0])
			_, _, err := cli.Commands().Find(start[1:2])
			require.NoError(t, err)

			// systemd wants the program to exist, and only warns of a key that it does not know.
			copied := filepath.Join(t.TempDir(), unit)
			require.NoError(t, os.WriteFile(copied, []byte(strings.ReplaceAll(readFile(t, "systemd/"+unit), start[0], "/bin/true")), 0o644))
			out, err := program(t, "systemd-analyze", "verify", "--man=no", copied).CombinedOutput()
			require.NoError(t, err, "%s", out)
			assert.NotContains(t, string(out), unit)
		})
	}
}
