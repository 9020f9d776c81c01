package apps

import (
	"slices"
	"strings"
	"sync"
)

// BuiltIn returns every entry that comes with jobcoach.
var BuiltIn = sync.OnceValue(func() []App {
	return slices.Concat(system(), chores(), tools, downloads, simulation, physics, structures, geoscience, imaging, brains,
		bioinformatics, expression, longReads, genetics, populations, assembly, scaffolding, annotation, microbes, metagenomes, simulators)
})

// Catalog finds the entry for a command.
type Catalog struct {
	exact map[string]*App
	// loose holds the names that end in * or .jar.
	loose []looseName
	under *Catalog
}

type looseName struct {
	prefix string
	jar    bool
	app    *App
}

var builtIn = sync.OnceValue(func() *Catalog { return index(BuiltIn(), nil) })

// With returns the built-in catalog, with a site's entries before it.
func With(site []App) *Catalog {
	if len(site) == 0 {
		return builtIn()
	}
	return index(site, builtIn())
}

func index(entries []App, under *Catalog) *Catalog {
	c := &Catalog{exact: make(map[string]*App, 5*len(entries)), under: under}
	for i := range entries {
		for _, name := range entries[i].Names {
			if prefix, ok := strings.CutSuffix(name, "*"); ok {
				c.loose = append(c.loose, looseName{prefix, false, &entries[i]})
			} else if prefix, ok := strings.CutSuffix(name, ".jar"); ok {
				c.loose = append(c.loose, looseName{strings.ToLower(prefix), true, &entries[i]})
			} else {
				c.exact[name] = &entries[i]
			}
		}
	}
	return c
}

var (
	unlisted       = App{ThreadFlags: plainThreadFlags, OpenMP: true, GPU: MayUseGPU}
	unlistedScript = App{Kind: Interpreter, ThreadFlags: plainThreadFlags, OpenMP: true, GPU: MayUseGPU}
	hidden         = App{Kind: Opaque, GPU: MayUseGPU}
)

// Find returns a command's entry, and its name with the subcommand if that
// decided. The name is "" for a command that could not be resolved.
func (c *Catalog) Find(name, subcommand string) (string, *App) {
	for at := c; at != nil; at = at.under {
		if app, ok := at.exact[name+" "+subcommand]; ok {
			return name + " " + subcommand, app
		}
		if app, ok := at.exact[name]; ok {
			return name, app
		}
		jar := strings.HasSuffix(name, ".jar")
		for _, loose := range at.loose {
			if loose.jar == jar && (strings.HasPrefix(name, loose.prefix) || jar && strings.HasPrefix(strings.ToLower(name), loose.prefix)) {
				return name, loose.app
			}
		}
	}
	if plain := withoutVersion(name); plain != name {
		if found, app := c.Find(plain, subcommand); app.Names != nil {
			return found, app
		}
	}
	switch extension := name[strings.LastIndexByte(name, '.')+1:]; {
	case name == "" || extension != name && slices.Contains([]string{"sh", "bash", "csh", "ksh"}, extension):
		return name, &hidden
	case extension != name && slices.Contains([]string{"py", "R", "r", "pl", "jl", "jar"}, extension):
		return name, &unlistedScript
	}
	return name, &unlisted
}

// withoutVersion turns gcta-1.94.1 and muscle5.1.linux_intel64 into their programs' names.
func withoutVersion(name string) string {
	dot := strings.IndexByte(name, '.')
	isDigit := func(at int) bool { return at >= 0 && at < len(name) && name[at] >= '0' && name[at] <= '9' }
	if dot < 0 || !isDigit(dot-1) || !isDigit(dot+1) || strings.HasSuffix(name, ".sh") {
		return name
	}
	plain := strings.TrimRight(name[:dot], "0123456789")
	return strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(plain, "-v"), "_v"), "-_")
}
