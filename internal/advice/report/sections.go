package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// period ends a title.
func (h Heading) period() string {
	words := "in " + monthName(h.Month, "January 2006")
	if !h.Until.IsZero() {
		words = "from " + Period{h.Since, h.Until}.format("2 Jan 2006", " to ")
	}
	if h.Partial {
		return words + " so far"
	}
	return words
}

// add leaves out the sections that are empty.
func (p *Page) add(sections ...Section) {
	for _, s := range sections {
		if s.Heading != "" {
			p.Sections = append(p.Sections, s)
		}
	}
}

// overview is the month's use against request.
func (h Heading) overview(whose string) Section {
	u := h.Usage
	switch {
	case u.Jobs == 0 && !h.Until.IsZero():
		return Section{Paragraphs: []string{"No finished job ran in this period."}}
	case u.Jobs == 0:
		return Section{Paragraphs: []string{"No finished job ran in this month."}}
	}
	lead := fmt.Sprintf("%s %s held %s core-hours.", whose, count(u.Jobs, "finished job"), Figure(u.CoreHours))
	idle := Figure(u.Cores.Unused())
	unmeasured := Figure(u.CoreHours - u.Cores.Requested)
	switch {
	case u.CoreHours == 0:
		lead = fmt.Sprintf("%s %s recorded no cores, or no time.", whose, count(u.Jobs, "finished job"))
	case u.Cores.Requested == 0:
		lead += " Their use of cores was not measured."
	case u.Cores.Requested < 0.95*u.CoreHours && unmeasured != "0":
		lead += fmt.Sprintf(" Of these, %s were idle, and %s were not measured.", idle, unmeasured)
	default:
		lead += fmt.Sprintf(" Of these, %s were idle.", idle)
	}
	switch {
	case u.GPUs.Requested > 0:
		lead += fmt.Sprintf(" They also held %s GPU-hours, of which %s were idle.", Figure(u.GPUHours), Figure(u.GPUs.Unused()))
	case u.GPUHours > 0:
		lead += fmt.Sprintf(" They also held %s GPU-hours, whose use was not measured.", Figure(u.GPUHours))
	}
	if u.Killed > 0 {
		lead += fmt.Sprintf(" %s ran out of time or memory.", count(u.Killed, "job"))
	}
	s := Section{Paragraphs: []string{lead}}
	if charge := u.ChargeSentence(shown(h.Currency)); charge != "" {
		s.Paragraphs = append(s.Paragraphs, charge)
	}
	for _, row := range []struct {
		label string
		share Share
	}{{"Cores, in hours", u.Cores}, {"Memory, in GiB-hours", u.Memory}, {"Time limits, in hours", u.Time}, {"GPUs, in hours", u.GPUs}} {
		if row.share.Requested > 0 {
			s.Table = append(s.Table, []string{row.label, Figure(row.share.Requested), Figure(row.share.Used), row.share.percent()})
		}
	}
	if s.Table != nil {
		s.Table = append([][]string{{"", "Requested", "Used", "Share"}}, s.Table...)
	}
	return s
}

func (h Heading) trendSection() Section {
	s := Section{Heading: "Core-hours by month"}
	peak := math.SmallestNonzeroFloat64
	for _, u := range h.Trend {
		peak = max(peak, u.CoreHours)
	}
	for _, u := range h.Trend {
		bar := Bar{
			Label: monthName(u.Name, "Jan 2006"), Value: Figure(u.CoreHours),
			Used: u.Cores.Used / peak * 100, Idle: u.Cores.Unused() / peak * 100, Unmeasured: max(u.CoreHours-u.Cores.Requested, 0) / peak * 100,
		}
		if u.Cores.Requested > 0 {
			bar.Value += ", " + u.Cores.percent() + " used"
		}
		s.Chart = append(s.Chart, bar)
	}
	return s
}

// Page describes a user's month.
func (m Month) Page() Page {
	p := Page{Title: fmt.Sprintf("The jobs of %s%s %s", shown(m.User), m.where(), m.period()), Sections: []Section{m.overview("Your")}}
	p.Sections = append(p.Sections, m.stormSections()...)
	if len(m.Changes)+len(m.Storms) == 0 && m.Usage.Jobs > 0 {
		p.Sections[0].Notes = []string{"Nothing in these jobs shows a request that is still worth changing."}
	}
	for i, c := range m.Changes {
		section := c.section(i+1, len(m.Clusters) > 0)
		// A workload has one set of edits, however many of its changes are listed.
		if first := slices.IndexFunc(m.Changes, func(other Change) bool { return other.Last.ID == c.Last.ID && other.Last.Cluster == c.Last.Cluster }); first < i && (len(c.Edits) > 0 || c.Pipeline.Engine != "") {
			section.Paragraphs, section.Edits = section.Paragraphs[:1], nil
			section.Notes = []string{fmt.Sprintf("The lines under %d make this change too.", first+1)}
		}
		p.Sections = append(p.Sections, section)
	}
	for _, list := range m.clusterLists() {
		p.Sections = append(p.Sections, usageSection(list.by, list.rows))
	}
	p.add(gpuSection("workload", m.GPUWorkloads), m.allocationSection(), m.trendSection())
	if habits := habitsSection(m.Profile); habits.Paragraphs != nil {
		p.Sections = append(p.Sections, habits)
	}
	return p
}

func (c Change) section(number int, namesCluster bool) Section {
	j := c.Last
	work := shown(cmp.Or(j.Title(), "job "+j.ID))
	if namesCluster && j.Cluster != "" {
		work += " on " + shown(j.Cluster)
	}
	runs := count(c.Jobs, "run")
	var ask, why string
	switch c.Kind {
	case job.CPUUnder, job.CPUSerial:
		ask = fmt.Sprintf("ask for %s, not %d", text.Count(c.SuggestedCores, "core"), j.CoresChosen())
		why = fmt.Sprintf("Its %s kept at most %.1f cores busy. This would have freed %s core-hours.", runs, c.Most, Figure(c.Saving))
	case job.CPUOver:
		ask = fmt.Sprintf("ask for %s, not %d", text.Count(c.SuggestedCores, "core"), j.CoresChosen())
		why = fmt.Sprintf("Its %s wanted up to %.1f cores, %s core-hours more than they were given.", runs, c.Most, Figure(c.Saving))
	case job.MemUnder:
		ask = fmt.Sprintf("ask for %s of memory, not %s", c.SuggestedMem, j.Mem)
		why = fmt.Sprintf("Its %s used at most %s. This would have freed %s GiB-hours.", runs, job.Bytes(c.Most), Figure(c.Saving))
	case job.MemOver:
		ask = fmt.Sprintf("ask for %s of memory, not %s", c.SuggestedMem, j.Mem)
		why = fmt.Sprintf("Runs that needed more than that held %s core-hours. It may need more still.", Figure(c.Saving))
	case job.TimeUnder:
		ask = fmt.Sprintf("ask for %s, not %s", c.SuggestedTime, j.TimeLimit)
		why = fmt.Sprintf("Its %s took at most %s. A shorter job fits into more gaps, and so starts sooner.", runs, job.Seconds(c.Most))
	case job.TooShort:
		ask = fmt.Sprintf("bundle its jobs, %d to a job", c.Bundle.Size)
		why = fmt.Sprintf("Starting and ending its %s may have cost more than their work did.", runs)
	case job.TimeOut:
		ask = fmt.Sprintf("ask for %s, not %s", c.SuggestedTime, j.TimeLimit)
		why = fmt.Sprintf("Runs that were stopped at the limit lost %s core-hours. It may need more still.", Figure(c.Saving))
	default:
		ask = "check that it uses its " + text.Count(j.GPUs, "GPU")
		why = fmt.Sprintf("Its %s kept at most %.2f GPUs busy, and left %s GPU-hours idle.", runs, c.Most, Figure(c.Saving))
		if c.SuggestedGPUs > 0 {
			ask = fmt.Sprintf("ask for %s, not %d", text.Count(c.SuggestedGPUs, "GPU"), j.GPUs)
			why = fmt.Sprintf("Its %s kept at most %.2f GPUs busy. This would have freed %s GPU-hours.", runs, c.Most, Figure(c.Saving))
		} else if c.SuggestedGPUType != "" {
			ask = "ask for the GPU type " + shown(c.SuggestedGPUType)
		}
	}
	if c.Risk > 0 {
		why += " The risk that a run falls short is " + text.Chance(c.Risk) + "."
	}
	s := Section{
		Heading:    fmt.Sprintf("%d. %s: %s", number, work, ask),
		Paragraphs: []string{why + " The last run was job " + shown(j.ID) + "."},
		Mentions:   []Name{{"job", j.ID, j.Cluster}},
	}
	if c.IsPartOfMore() {
		s.Paragraphs = append(s.Paragraphs, "In all, ask for "+c.Recommended.String()+".")
	}
	for _, edit := range c.Edits {
		s.Edits = append(s.Edits, edit.Visible())
	}
	if c.Instead != "" {
		s.Notes = append(s.Notes, text.Visible(c.Instead))
	}
	if c.Overridden {
		s.Notes = append(s.Notes, advice.Overridden)
	}
	return s
}

// HabitParagraphs praises what has improved, and names the habit most worth changing.
func HabitParagraphs(p profile.Profile) []string { return habitsSection(p).Paragraphs }

func habitsSection(p profile.Profile) Section {
	s := Section{Heading: "Your habits"}
	for _, e := range p.Habits {
		if e.Improved != nil {
			s.Paragraphs = append(s.Paragraphs, fmt.Sprintf("Well done: fewer of your jobs %s. It was %s of your requests, and is %s in the last 30 days.",
				e.Habit.Does(), percent(e.Improved.Before), percent(e.Improved.Lately)))
		}
	}
	if e := p.Focus; e != nil {
		sentence := fmt.Sprintf("The one habit most worth changing: your jobs %s. That holds for about %s of your requests (likely %s to %s)",
			e.Habit.Does(), percent(e.Share), percent(e.Low), percent(e.High))
		if e.ClusterShare > 0 {
			sentence += ", and for " + percent(e.ClusterShare) + " of the average user's"
		}
		s.Paragraphs = append(s.Paragraphs, sentence+". Before you submit, jobcoach predict SCRIPT says what to request.")
	}
	return s
}

// Page describes the cluster's month. It has the head of each list, and CSV the whole.
func (c Cluster) Page() Page {
	whose := "Its"
	if len(c.Clusters) > 0 {
		whose = "Their"
	}
	p := Page{Title: c.subject() + " " + c.period(), Sections: []Section{c.overview(whose), c.trendSection()}}
	if c.Usage.Jobs == 0 {
		return p
	}
	for _, list := range c.lists() {
		if len(list.rows) > 1 || list.rows[0].Name != "" {
			p.Sections = append(p.Sections, usageSection(list.by, list.rows))
		}
	}
	p.add(gpuSection("user", c.GPUUsers))
	if len(c.Accounts) > 1 {
		p.add(gpuSection("account", c.GPUAccounts), c.chargeSection("account", c.Accounts))
	}
	p.add(adviceSection(c.Advice), groupsSection(c.Groups))
	return p
}

type usageList struct {
	by   string
	rows []Usage
}

func (c Cluster) lists() []usageList {
	return append(c.clusterLists(), []usageList{{"user", c.Users}, {"account", c.Accounts}, {"queue", c.Queues}, {"class", c.Classes}}...)
}

const maxListRows = 10

func usageSection(by string, rows []Usage) Section {
	s := Section{Heading: "Waste by " + by, Table: [][]string{{"", "Jobs", "Core-hours", "Idle", "Cores used", "Memory used"}}}
	for _, u := range rows[:min(len(rows), maxListRows)] {
		idle := unknown
		if u.Cores.Requested > 0 {
			idle = Figure(u.Cores.Unused())
		}
		s.Table = append(s.Table, []string{
			rowName(u), Figure(float64(u.Jobs)), Figure(u.CoreHours), idle, u.Cores.percent(), u.Memory.percent(),
		})
	}
	return s.ofRows(by, rows)
}

func rowName(u Usage) string { return text.Clip(shown(cmp.Or(u.Name, unknown)), 20) }

// ofRows completes a section whose table has the first of some rows.
func (s Section) ofRows(by string, rows []Usage) Section {
	for _, u := range rows[:min(len(rows), maxListRows)] {
		s.Names = append(s.Names, Name{Of: by, Value: u.Name})
	}
	s.MoreRows = len(rows) - len(s.Names)
	if s.MoreRows > 0 {
		s.Notes = []string{fmt.Sprintf("There are %s more; jobcoach report with --format csv has them all.", Figure(float64(s.MoreRows)))}
	}
	return s
}

var adviceLabels = map[job.Kind]string{
	job.CPUUnder: "Fewer cores", job.CPUOver: "More cores", job.MemUnder: "Less memory", job.MemOver: "More memory",
	job.TimeUnder: "Less time", job.TimeOut: "More time", job.RepeatFailure: "More, after a repeat", job.NodeIdle: "Fewer nodes",
	job.GPUUnder: "Fewer GPUs",
}

func adviceSection(outcomes []Outcome) Section {
	s := Section{Heading: "Was advice followed?", Table: [][]string{{"", "Followed", "Not followed", "Not run again"}}}
	if len(outcomes) == 0 {
		return Section{Heading: s.Heading, Paragraphs: []string{"The monitor's log has no advice that was mailed in this month."}}
	}
	for _, o := range outcomes {
		s.Table = append(s.Table, []string{
			cmp.Or(adviceLabels[o.Kind], string(o.Kind)), Figure(float64(o.Followed)), Figure(float64(o.NotFollowed)), Figure(float64(o.NoLaterRun)),
		})
	}
	return s
}

func groupsSection(groups []profile.Group) Section {
	s := Section{Heading: "Whom to offer which help"}
	for _, g := range groups {
		if len(g.Habits) == 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("No marked habit: %s.", count(len(g.Users), "user")))
			continue
		}
		var does, help, names []string
		for _, h := range g.Habits {
			does = append(does, h.Does())
			help = append(help, h.Help())
		}
		for _, name := range g.Users[:min(len(g.Users), maxListRows)] {
			names = append(names, shown(name))
			s.Mentions = append(s.Mentions, Name{Of: "user", Value: name})
		}
		if len(g.Users) > maxListRows {
			names = append(names, "…")
		}
		s.Paragraphs = append(s.Paragraphs, fmt.Sprintf("%s whose jobs %s: %s. Show them %s.",
			count(len(g.Users), "user"), strings.Join(does, ", and "), strings.Join(names, ", "), strings.Join(help, "; and ")))
	}
	if len(groups) == 0 {
		s.Paragraphs = []string{"Too few jobs were measured to tell users' habits apart."}
	}
	return s
}
