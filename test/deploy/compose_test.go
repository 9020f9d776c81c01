package deploy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type service struct {
	User        string
	Entrypoint  []string
	Environment map[string]string
	Networks    map[string]any
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
	Volumes []struct{ Type, Source string }
}

// services are as Compose itself reads them.
func services(t *testing.T, flags ...string) map[string]service {
	cmd := program(t, "docker-compose", append(flags, "--file", "../compose.yaml", "config", "--format", "json")...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	require.NoError(t, err)
	var project struct{ Services map[string]service }
	require.NoError(t, json.Unmarshal(out, &project))
	return project.Services
}

func TestComposePublishesOnlyOnLoopback(t *testing.T) {
	all := services(t, "--profile", "model")
	for name, s := range all {
		for _, port := range s.Ports {
			assert.Equal(t, "127.0.0.1", port.HostIP, name)
		}
		_, reachesRedis := s.Networks["store"]
		assert.Equal(t, name == "jobcoach" || name == "redis", reachesRedis, name)
	}
	assert.Len(t, all["redis"].Networks, 1)
	assert.Empty(t, all["redis"].Ports)
	assert.Contains(t, all, "model")
	assert.NotContains(t, services(t), "model")
}

func TestComposeMountsWhatExistsAndMakesEverySecret(t *testing.T) {
	all := services(t)
	settings := readFile(t, "jobcoach.yaml") + readFile(t, "prometheus/prometheus.yml")
	for _, s := range all {
		for _, volume := range s.Volumes {
			if volume.Type == "bind" {
				_, err := os.Stat(volume.Source)
				assert.NoError(t, err)
			}
		}
		for name, value := range s.Environment {
			settings += value + "\n"
			if regexp.MustCompile(`PASSWORD|SECRET|TOKEN`).MatchString(name) {
				assert.Regexp(t, "^/secrets/", value, name)
			}
		}
	}
	read := regexp.MustCompile(`/secrets/(\S+)`).FindAllStringSubmatch(settings, -1)
	require.NotEmpty(t, read)
	for _, secret := range read {
		assert.Contains(t, strings.Join(all["secrets"].Entrypoint, " "), " "+secret[1]+":")
	}
}

func TestSecretsAreRandomPrivateAndMadeOnce(t *testing.T) {
	folder, owner := t.TempDir(), fmt.Sprint(":", os.Getuid())
	first, second := filepath.Join(folder, "first"), filepath.Join(folder, "second")
	succeeds(t, program(t, "./make-secrets", folder, "first"+owner))
	made := readFile(t, first)
	succeeds(t, program(t, "./make-secrets", folder, "first"+owner, "second"+owner))
	assert.Regexp(t, "^[0-9a-f]{64}$", made)
	assert.Equal(t, made, readFile(t, first))
	assert.NotEqual(t, made, readFile(t, second))
	info, err := os.Stat(second)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestSettingsCheckedOutUnderAStrictUmaskCanBeReadByEveryImage(t *testing.T) {
	checkout, volume := filepath.Join(t.TempDir(), "deploy"), t.TempDir()
	succeeds(t, program(t, "sh", "-c", `umask 027 && cp -R . "$1" && ./copy-settings "$1" "$2" && ./copy-settings "$1" "$2"`, "sh", checkout, volume))
	settings := readFile(t, "../compose.yaml") + readFile(t, "grafana/provisioning/dashboards/jobcoach.yml")
	named := regexp.MustCompile(`/settings/([\w./]+)`).FindAllStringSubmatch(settings, -1)
	require.NotEmpty(t, named)
	for _, path := range named {
		_, err := os.Stat(filepath.Join(volume, path[1]))
		assert.NoError(t, err)
	}
	closed, err := program(t, "find", volume, "!", "-perm", "-o=r", "-o", "-type", "d", "!", "-perm", "-o=x").Output()
	require.NoError(t, err)
	assert.Empty(t, string(closed))
	for name, s := range services(t) {
		for _, volume := range s.Volumes {
			assert.True(t, volume.Type != "bind" || s.User == "root", "%s may not be able to read %s", name, volume.Source)
		}
	}
}

func TestTheImageIsBuiltWithTheGoThatTheModuleNeeds(t *testing.T) {
	needed := regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(readFile(t, "../go.mod"))
	assert.Contains(t, readFile(t, "../Dockerfile"), "FROM golang:"+needed[1]+"-")
}
