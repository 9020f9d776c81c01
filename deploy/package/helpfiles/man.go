package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const rootSections = `.SH FILES
.TP
.I ~/.config/jobcoach/config.yaml\fR, else \fI/etc/jobcoach/config.yaml
The settings, unless \fB\-\-config\fR or \fBJOBCOACH_CONFIG\fR names others. None are needed.
.TP
.I /var/lib/jobcoach
The store of a monitor that runs as root.
.TP
.I /usr/share/doc/jobcoach
The manual.
.SH EXIT STATUS
0 for success, 1 if \fBlint\fR found an error or a warning, and 2 if the work could not be done.
`

// manPages returns a page for each command that the help lists, by its name. cobra/doc would
// lose the flags' values and the groups, and print dashes that cannot be pasted.
func manPages(root *cobra.Command, version, date string) map[string]string {
	pages := map[string]string{}
	for _, cmd := range append(below(root), root) {
		pages[pageName(cmd)] = manPage(cmd, version, date)
	}
	// These are also commands of their own, as links.
	for _, link := range []string{"calccpu", "calcmem"} {
		pages[link] = ".so man1/jobcoach-" + link + ".1\n"
	}
	return pages
}

func below(cmd *cobra.Command) (all []*cobra.Command) {
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			all = append(append(all, sub), below(sub)...)
		}
	}
	return all
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

func manPage(cmd *cobra.Command, version, date string) string {
	var page strings.Builder
	name := pageName(cmd)
	usage := cmd.UseLine()
	if cmd.HasAvailableSubCommands() {
		usage = cmd.CommandPath() + " COMMAND [flags]"
	}
	fmt.Fprintf(&page, ".TH %s 1 %s \"jobcoach %s\"\n.nh\n.ad l\n", roff(strings.ToUpper(name)), date, version)
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n.B %s\n", roff(name), roff(cmd.Short), roff(usage))
	fmt.Fprintf(&page, ".SH DESCRIPTION\n%s\n", roff(cmp.Or(cmd.Long, cmd.Short+".")))
	if cmd.HasAvailableSubCommands() {
		page.WriteString(commands(cmd))
	}
	if !cmd.DisableFlagParsing {
		page.WriteString(".SH OPTIONS\n" + options(cmd.LocalFlags()) + options(cmd.InheritedFlags()))
	}
	if cmd.Example != "" {
		fmt.Fprintf(&page, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roff(cmd.Example))
	}
	if !cmd.HasParent() {
		return page.String() + rootSections
	}
	return page.String() + ".SH SEE ALSO\n.BR " + roff(pageName(cmd.Parent())) + " (1)\n"
}

// commands lists them under the help's own headings.
func commands(cmd *cobra.Command) string {
	var list strings.Builder
	list.WriteString(".SH COMMANDS\n")
	for _, group := range slices.Concat([]*cobra.Group{{}}, cmd.Groups()) {
		if group.Title != "" {
			fmt.Fprintf(&list, ".SS %s\n", roff(group.Title))
		}
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() && sub.GroupID == group.ID {
				fmt.Fprintf(&list, ".TP\n.BR %s (1)\n%s\n", roff(pageName(sub)), roff(sub.Short))
			}
		}
	}
	return list.String()
}

func options(flags *pflag.FlagSet) string {
	var list strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "false", "0", "[]"}, f.DefValue) {
			meaning += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(&list, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", roff("--"+f.Name), roff(value), roff(meaning))
	})
	return list.String()
}

// roff keeps text from being read as requests, and its dashes and quotes fit to be pasted.
func roff(text string) string {
	text = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "\n.", "\n\\&.").Replace(text)
	if strings.HasPrefix(text, ".") {
		return `\&` + text
	}
	return text
}
