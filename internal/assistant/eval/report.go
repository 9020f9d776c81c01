package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/text"
)

// Score adds up results.
type Score struct {
	Questions    int `json:"questions"`
	Correct      int `json:"correct"`
	Worded       int `json:"worded"`
	WordsCorrect int `json:"words_correct"`
	FellBack     int `json:"fell_back"`
	Rejections   int `json:"guard_rejections"`
	Tokens       int `json:"tokens"`
}

// Report is the outcome of a run.
type Report struct {
	// Model is left out where none was used.
	Model string `json:"model,omitempty"`
	Score
	MedianSeconds  float64          `json:"median_seconds"`
	LongestSeconds float64          `json:"longest_seconds"`
	Kinds          map[string]Score `json:"kinds"`
	Results        []Result         `json:"results"`
}

func (s Score) with(r Result) Score {
	count := func(n *int, applies bool) {
		if applies {
			*n++
		}
	}
	s.Questions++
	s.Rejections += r.Rejections
	s.Tokens += r.Tokens
	count(&s.Correct, r.Correct)
	count(&s.Worded, r.Worded)
	count(&s.WordsCorrect, r.WordsCorrect)
	count(&s.FellBack, r.FellBack != "")
	return s
}

func reportOf(results []Result) Report {
	report := Report{Kinds: map[string]Score{}, Results: results}
	var times []float64
	for _, r := range results {
		report.Score = report.with(r)
		report.Kinds[r.Kind] = report.Kinds[r.Kind].with(r)
		times = append(times, r.Seconds)
	}
	slices.Sort(times)
	if len(times) > 0 {
		report.MedianSeconds = times[len(times)/2]
		report.LongestSeconds = times[len(times)-1]
	}
	return report
}

// Text is the report for a terminal.
func (r Report) Text() string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	row := func(cells ...any) {
		if r.Model == "" {
			cells = cells[:3]
		}
		fmt.Fprintf(table, strings.Repeat("%v\t", len(cells)-1)+"%v\n", cells...)
	}
	row("KIND", "ASKED", "CORRECT", "WORDED", "WORDS CORRECT", "FELL BACK", "REJECTIONS")
	for _, name := range slices.Sorted(maps.Keys(r.Kinds)) {
		s := r.Kinds[name]
		row(name, s.Questions, s.Correct, s.Worded, s.WordsCorrect, s.FellBack, s.Rejections)
	}
	_ = table.Flush() // A builder takes every write.
	causes := map[string]int{}
	for _, result := range r.Results {
		if !result.Correct {
			fmt.Fprintf(&b, "\nWrong (%s): %s\n  wanted: %s\n  got:    %s\n", result.Kind, excerpt(result.Question), text.Visible(strings.Join(result.Lacks, "; ")), excerpt(result.Answer))
		}
		if result.FellBack != "" {
			causes[excerpt(result.FellBack)]++
		}
	}
	fmt.Fprintf(&b, "\n%d of %d answers are correct", r.Correct, r.Questions)
	if r.Model == "" {
		b.WriteString(", with no model.\n")
	} else {
		fmt.Fprintf(&b, ".\n%s worded %d; in %d of those its own words held the right answer.\nThe guard made %s, and the run took %s.\n%d fell back to the computed answer.\n",
			text.Visible(r.Model), r.Worded, r.WordsCorrect, text.Count(r.Rejections, "rejection"), text.Count(r.Tokens, "token"), r.FellBack)
	}
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		fmt.Fprintf(&b, "  %d: %s\n", causes[cause], cause)
	}
	fmt.Fprintf(&b, "An answer took %.3f s at the median, and %.3f s at most.\n", r.MedianSeconds, r.LongestSeconds)
	return b.String()
}

func excerpt(s string) string {
	return text.Visible(text.Clip(strings.Join(strings.Fields(s), " "), 160))
}

// String is a line of progress.
func (r Result) String() string {
	verdict := "wrong"
	if r.Correct {
		verdict = "correct"
	}
	if r.FellBack != "" {
		verdict += ", without the model: " + excerpt(r.FellBack)
	}
	return fmt.Sprintf("%s, %.1f s: %s", r.Kind, r.Seconds, verdict)
}
