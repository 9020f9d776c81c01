package script

import (
	"slices"
	"strings"

	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// refined gives a run the entry that its name alone does not lead to.
func (r Run) refined(catalog *apps.Catalog) Run {
	if name, app, args := r.realProgram(catalog); app != nil && app.Names != nil && app.Kind != apps.Chore {
		r.Name, r.App, r.Args = name, app, args
		r.Enclosed = r.Enclosed || r.Container != nil
	}
	switch {
	case r.isHelper():
		r.App = &helper
	case r.runsSerialTools(catalog):
		r.App = &serialTools
	case hasArgStarting(r.Args, r.App.SpreadFlags):
		open := *r.App
		open.Kind, open.DefaultThreads = apps.SelfLaunching, 0
		r.App = &open
	case hasArgStarting(r.Args, r.App.OpenFlags):
		open := *r.App
		open.DefaultThreads = 0
		// Such a program's own count is then one of jobs elsewhere.
		if r.Is(apps.Opaque) {
			open.ThreadFlags = nil
		}
		r.App = &open
	}
	return r
}

var (
	helper      = apps.App{Kind: apps.Chore}
	serialTools = apps.App{Kind: apps.Serial}
)

func hasArgStarting(args []shell.Word, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool {
		return slices.ContainsFunc(args, func(arg shell.Word) bool { return strings.HasPrefix(arg.Text, start) })
	})
}

// realProgram looks behind a variable that a module sets, an interpreter, and the options before a subcommand.
func (r Run) realProgram(catalog *apps.Catalog) (name string, app *apps.App, args []shell.Word) {
	jar, _ := Flag(r.Args, "-jar")
	code, hasCode := r.Code()
	switch {
	case r.Program.Text == shell.Unknown:
		name, app = catalog.Find(programIn(r.Program.Variable), firstText(r.Args))
		if app.Kind == apps.Threaded || app.Kind == apps.Serial {
			return name, app, r.Args
		}
	case r.Name == "java" && jar.Word.Text == shell.Unknown:
		name, app = catalog.Find(programIn(jar.Word.Variable)+".jar", "")
		return name, app, r.Args
	case r.Name == "gatk" && hasArgStarting(r.Args[:min(len(r.Args), 1)], []string{"--java-options"}):
		at := slices.IndexFunc(r.Args, func(arg shell.Word) bool { return arg.Known() && !strings.HasPrefix(arg.Text, "-") })
		name, app = catalog.Find(r.Name, firstText(r.Args[max(at, 0):]))
		return name, app, r.Args
	case (r.Name == "singularity" || r.Name == "apptainer") && firstText(r.Args) == "run":
		// Images of single tools run the command that follows them.
		at := slices.IndexFunc(r.Args, func(arg shell.Word) bool { return strings.HasSuffix(arg.Text, ".sif") })
		if at >= 0 && at+1 < len(r.Args) {
			args = r.Args[at+2:]
			name, app = catalog.Find(r.Args[at+1].Base(), firstText(args))
		}
		if app != nil && (app.Kind == apps.Threaded || app.Kind == apps.Serial) {
			return name, app, args
		}
	case hasCode && code != r.Program:
		args = r.Args[slices.Index(r.Args, code)+1:]
		name, app = catalog.Find(code.Base(), firstText(args))
		if app.Kind != apps.Interpreter && app.Kind != apps.Opaque {
			return name, app, args
		}
	}
	return "", nil, nil
}

// programIn returns the program that a variable such as PICARD_JAR is named after.
func programIn(variable string) string {
	name := strings.ToLower(variable)
	for _, suffix := range []string{"_jar", "jar", "_bin", "_exe", "_path", "_cmd"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

var helperName = text.Pattern(`^_*((echo|log|print)(err|error|info|msg|warn)?|die|fail|fatal|abort|error|err|warn|warning|info|debug|msg|` +
	`usage|banner|notify|timestamp)$|^_*(echo|log|print|require|assert|ensure|load|activate|notify)_[a-z_]+$|` +
	`^_*(check|setup|init)_(env|conda|module|file|dir|input|arg|exit|status|path|tool|command)[a-z_]*$`)

// isHelper is true of a look for a command, and of a function from a file that we cannot read, by its name.
func (r Run) isHelper() bool {
	if r.Name == "command" {
		return HasArg(r.Args, "-v", "-V")
	}
	// With a command of its own, flock runs that.
	if r.Name == "flock" && len(r.Args) > 0 {
		_, isDescriptor := r.Args[len(r.Args)-1].Int()
		return isDescriptor
	}
	isOnPath := r.Name == r.Program.Text || strings.HasSuffix(r.Program.Text, "/bin/"+r.Name)
	return r.App.Names == nil && r.Launch == nil && isOnPath && helperName().MatchString(r.Name)
}

// runsSerialTools is true of a find or an xargs that starts one simple tool at a time.
func (r Run) runsSerialTools(catalog *apps.Catalog) bool {
	if r.Name != "find" && r.Name != "xargs" || hasArgStarting(r.Args, []string{"-P", "--max-procs"}) {
		return false
	}
	var tools []string
	for i, arg := range r.Args {
		isExecuted := i > 0 && strings.HasPrefix(r.Args[i-1].Text, "-exec")
		isFirstCommand := r.Name == "xargs" && tools == nil && len(arg.Text) > 1 && !strings.ContainsAny(arg.Text[:1], "-{%\\0123456789")
		if isExecuted || isFirstCommand {
			tools = append(tools, arg.Base())
		}
	}
	return tools != nil && !slices.ContainsFunc(tools, func(tool string) bool {
		_, app := catalog.Find(tool, "")
		return app.Kind != apps.Serial && app.Kind != apps.Filter
	})
}

// Unlisted returns how Work names the run's program, or "" unless that is a binary that no table lists.
func (r Run) Unlisted() string {
	if !r.Is(apps.Unlisted) {
		return ""
	}
	return withoutNumbers(r.Name)
}
