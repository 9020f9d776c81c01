package load

import (
	_ "embed"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"jobcoach/internal/config"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

//go:embed starter.yaml.tmpl
var starter string

// SiteFile is the name of the site file beside new settings.
const SiteFile = "site.yaml"

// NewFile returns where new settings go: the named file, else that of JOBCOACH_CONFIG,
// else the system's for root and the user's for others.
func NewFile(named string) (string, error) {
	switch variable := os.Getenv("JOBCOACH_CONFIG"); {
	case named != "":
		return named, nil
	case variable != "":
		return variable, nil
	case os.Geteuid() == 0:
		return systemFile, nil
	}
	folder, err := os.UserConfigDir()
	return filepath.Join(folder, "jobcoach", "config.yaml"), err
}

var (
	interactiveName = text.Pattern(`(?i)interact|ondemand|jupyter|^(?:ood|viz|vis)\b`)
	hostDomain      = text.Pattern(`^[\w-]+\.((?:[\w-]+\.)+[a-z]+)$`)
)

// Starter returns commented settings for a cluster, under which nothing is mailed or stopped.
func Starter(dialect directive.Dialect, limits site.Limits) (string, error) {
	var interactive []string
	for _, name := range slices.Sorted(maps.Keys(limits.Queues)) {
		if interactiveName().MatchString(name) {
			interactive = append(interactive, strconv.Quote(name))
		}
	}
	store, _ := config.Config{}.StorePath()
	data := map[string]string{
		"Scheduler": string(dialect), "Store": text.Visible(store), "Interactive": strings.Join(interactive, ", "), "SiteFile": SiteFile,
		"MailURL": "smtp://127.0.0.1:25", "Domain": "example.edu",
	}
	if _, err := exec.LookPath("sendmail"); err == nil {
		data["MailURL"] = `"sendmail:"`
	}
	host, _ := os.Hostname()
	if m := hostDomain().FindStringSubmatch(host); m != nil {
		data["Domain"] = m[1]
	}
	var out strings.Builder
	err := template.Must(template.New("").Parse(starter)).Execute(&out, data)
	return out.String(), err
}
