package server

import (
	"slices"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
)

// jobRow is a job as "jobtable" shows it.
type jobRow struct {
	service.Ranked
	// Address is "" for a job that the caller may not open.
	Address, Label, StateWords, When, CoreHours string
	// Charges are its GPU-hours and cost, where it has them.
	Charges []string
	// UserLink and AccountLink are "" on a page of the caller's own jobs.
	UserLink, AccountLink string
}

// JobRows is for a view whose data is a list of jobs.
func (v view) JobRows(jobs []service.Ranked) []jobRow {
	isOwnList := !slices.ContainsFunc(jobs, func(j service.Ranked) bool { return j.User != v.Caller.User })
	rows := make([]jobRow, len(jobs))
	for i, j := range jobs {
		row := jobRow{Ranked: j, Label: j.ListedName(), StateWords: stateWords(j.State), When: whenOf(&j.Job, time.Now()), CoreHours: "–"}
		if j.Elapsed.Known && j.Cores > 0 {
			row.CoreHours = report.Figure(j.Hours(j.Cores))
		}
		if hours := j.Hours(j.WholeGPUs()); hours > 0 {
			row.Charges = append(row.Charges, report.Figure(hours)+" GPU-hours")
		}
		if j.Cost.Known {
			row.Charges = append(row.Charges, report.Money(j.Cost.Value, j.Currency))
		}
		switch mayOpen := v.Caller.Admin || j.User == v.Caller.User; {
		case mayOpen && j.State == job.Pending:
			row.Address = v.Job(j.ID, j.ClusterIfSeveral())
		case mayOpen:
			row.Address = v.Attempt(j.Entry)
		}
		switch {
		case isOwnList || j.User == "":
		case v.Caller.Admin:
			row.UserLink, row.AccountLink = v.User(j.User), v.Account(j.Account)
		default:
			row.UserLink = v.To("/jobs", "user", j.User, "account", j.Account)
			row.AccountLink = v.To("/jobs", "user", everyone, "account", j.Account)
		}
		rows[i] = row
	}
	return rows
}

// whenOf names the year only where it is not this one.
func whenOf(j *job.Job, now time.Time) string {
	prefix, at := "", j.End
	switch j.State {
	case job.Running:
		prefix, at = "since ", j.Start
	case job.Pending:
		prefix, at = "since ", j.Submit
	}
	switch {
	case at.IsZero():
		return ""
	case at.Local().Year() != now.Year():
		return prefix + at.Local().Format("2 Jan 2006 15:04")
	}
	return prefix + at.Local().Format("2 Jan 15:04")
}
