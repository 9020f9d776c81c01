package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jobcoach/internal/job"
)

// Money writes a sign before the amount, and a word after it.
func Money(amount float64, currency string) string {
	cents := int64(math.Round(amount * 100))
	figure := fmt.Sprintf("%s.%02d", Figure(float64(cents/100)), cents%100)
	last, _ := utf8.DecodeLastRuneInString(currency)
	if unicode.Is(unicode.Sc, last) {
		return currency + figure
	}
	return strings.TrimSpace(figure + " " + currency)
}

// ChargeSentence says what some jobs were charged, or is "".
func (u Usage) ChargeSentence(currency string) string {
	var sentence string
	switch {
	case u.BillingHours > 0 && u.Cost.Known:
		sentence = fmt.Sprintf("Billing: %s unit-hours. Cost: %s.", Figure(u.BillingHours), Money(u.Cost.Value, currency))
	case u.BillingHours > 0:
		sentence = fmt.Sprintf("Billing: %s unit-hours.", Figure(u.BillingHours))
	case u.Cost.Known:
		return fmt.Sprintf("Cost: %s.", Money(u.Cost.Value, currency))
	default:
		return ""
	}
	if u.Billed < u.Jobs {
		sentence += fmt.Sprintf(" Billing units are not on record for %s.", count(u.Jobs-u.Billed, "job"))
	}
	if u.Unpriced > 0 {
		sentence += " The cost leaves those out."
	}
	return sentence
}

// chargeSection is empty where no job was billed or priced.
func (h Heading) chargeSection(by string, rows []Usage) Section {
	if h.Usage.BillingHours == 0 && !h.Usage.Cost.Known || len(rows) == 0 {
		return Section{}
	}
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(b.Cost.Value, a.Cost.Value), cmp.Compare(b.BillingHours, a.BillingHours))
	})
	s := Section{Heading: "Charges by " + by, Table: [][]string{{"", "Jobs", "Billing unit-hours", "Share", "Cost"}}}
	for _, u := range rows[:min(len(rows), maxListRows)] {
		row := []string{rowName(u), Figure(float64(u.Jobs)), unknown, Share{h.Usage.BillingHours, u.BillingHours}.percent(), unknown}
		if u.BillingHours > 0 {
			row[2] = Figure(u.BillingHours)
		}
		if u.Cost.Known {
			row[3], row[4] = Share{h.Usage.Cost.Value, u.Cost.Value}.percent(), Money(u.Cost.Value, h.Currency)
		}
		s.Table = append(s.Table, row)
	}
	for i, row := range s.Table {
		if !h.Usage.Cost.Known {
			s.Table[i] = row[:4]
		} else if h.Usage.BillingHours == 0 {
			s.Table[i] = slices.Delete(row, 2, 3)
		}
	}
	return s.ofRows(by, rows)
}

var resourceUnits = map[string]string{
	"billing": "billing unit-hours", "cpu": "core-hours", "gres/gpu": "GPU-hours", "mem": "GiB-hours", "node": "node-hours",
}

func holderOf(a job.Allocation) string {
	holder := "Account " + shown(a.Account)
	switch {
	case a.QOS != "":
		holder = "QOS " + shown(a.QOS)
	case a.User != "":
		holder = "User " + shown(a.User) + " in account " + shown(a.Account)
	}
	if a.Queue != "" {
		holder += ", in queue " + shown(a.Queue) + ","
	}
	if a.Cluster != "" {
		holder += " on " + shown(a.Cluster)
	}
	return holder
}

// AllocationSentences say what is left of each allocation.
func (h Heading) AllocationSentences() []string { return h.allocationSection().Paragraphs }

// allocationSection is as of now, whatever the report's period is.
func (h Heading) allocationSection() Section {
	if len(h.Allocations) == 0 {
		return Section{}
	}
	s := Section{Heading: "What is left now"}
	s.Notes = []string{"These are the scheduler's own counts, of everyone who shares each limit, and include running jobs so far."}
	var left []string
	for i, a := range h.Allocations {
		left = append(left, leftOf(a))
		if i+1 < len(h.Allocations) && holderOf(h.Allocations[i+1]) == holderOf(a) {
			continue
		}
		sentence := holderOf(a) + " has " + strings.Join(left, "; ") + "."
		left = nil
		if a.HalfLife > 0 {
			sentence += fmt.Sprintf(" Past use counts half after %s, so that grows back.", a.HalfLife)
		}
		if a.Reset != "" {
			sentence += fmt.Sprintf(" Use is reset %s.", shown(a.Reset))
		}
		s.Paragraphs = append(s.Paragraphs, sentence)
	}
	return s
}

func leftOf(a job.Allocation) string {
	unit := cmp.Or(resourceUnits[a.Resource], "hours of "+shown(a.Resource))
	if a.LeftHours == 0 {
		return fmt.Sprintf("used up its %s %s", Figure(a.LimitHours), unit)
	}
	return fmt.Sprintf("%s of %s %s left (%.0f%%)", Figure(a.LeftHours), Figure(a.LimitHours), unit, math.Floor(100*a.LeftHours/a.LimitHours))
}
