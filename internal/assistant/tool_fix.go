package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/rewrite"
	"jobcoach/internal/script/convert"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// scriptOf returns a result that holds the script that was given, or else a job's. If there is none, the result says so.
func (q *questionState) scriptOf(ctx context.Context, args router.Arguments, command string) (r *result, subject string, err error) {
	if args.Script != "" {
		return &result{script: args.Script}, "the script", nil
	}
	d, r, err := q.jobDetails(ctx, args.Job)
	if err != nil {
		return nil, "", err
	}
	subject = "the script of job " + r.title(d.Job.Job)
	if r.script == "" {
		r.say("I do not have %s. Give me the script with your question, or run: jobcoach %s FILE", subject, command)
	}
	return r, subject, nil
}

func (q *questionState) fixScript(ctx context.Context, args router.Arguments) (*result, error) {
	r, subject, err := q.scriptOf(ctx, args, "fix")
	if err != nil {
		return nil, err
	}
	if r.script == "" {
		// The lines to change follow from the job's use alone.
		d, _, err := q.jobDetails(ctx, args.Job)
		if err == nil && d.Job.Recommended.HasChange() {
			r.advice(d)
		}
		return r, err
	}
	fixed, err := q.session.Fix(r.script)
	if err != nil {
		return nil, err
	}
	switch {
	case fixed.Diff != "":
		r.say("I fixed %s in %s.", text.Count(len(fixed.Fixed), "thing"), subject)
		r.findings(fixed.Fixed)
		r.rewritten(fixed, "Here is the whole script:")
		r.whatIsLeft(fixed, "The rest is for you to decide, with the lines of the fixed script.")
	case len(fixed.Report.Findings)+len(fixed.Report.LimitsReached) > 0:
		r.amounts("script_%s_requested", fixed.Before)
		r.whatIsLeft(fixed, fmt.Sprintf("I changed nothing in %s, since no fix is certain. This is for you to decide.", subject))
	default:
		r.amounts("script_%s_requested", fixed.Before)
		r.say("I found nothing to fix in %s. Files and modules are not looked at here; jobcoach lint checks those too.", subject)
	}
	return r, nil
}

func (q *questionState) convertScript(ctx context.Context, args router.Arguments) (*result, error) {
	var to directive.Dialect
	if err := to.UnmarshalText([]byte(cmp.Or(strings.ToLower(args.To), string(q.session.Scheduler), string(directive.Slurm)))); err != nil {
		return nil, fmt.Errorf("%w: I cannot convert a script for %q; %w", service.ErrInvalid, text.Clip(args.To, 40), err)
	}
	r, subject, err := q.scriptOf(ctx, args, "convert --to "+string(to))
	if err != nil || r.script == "" {
		return r, err
	}
	converted, err := q.session.Convert(r.script, to)
	if err != nil {
		return nil, err
	}
	if converted.From == to {
		r.amounts("script_%s_requested", converted.Before)
		r.say("There is nothing to convert: %s is already for %s. If you meant another scheduler, name it: Slurm, PBS or Torque.", subject, to.Title())
		return r, nil
	}
	r.rewritten(converted, fmt.Sprintf("Here is %s, converted from %s to %s. Submit it with %s.", subject, converted.From.Title(), to.Title(), to.Command()))
	r.conversionNotes("It is not yet the same job. See to this before you submit it:", converted.Notes, true)
	r.conversionNotes("Good to know:", converted.Notes, false)
	r.whatIsLeft(converted, "The linter reports the following, with the lines of the new script.")
	return r, nil
}

// rewritten shows a new script, how it differs, and the request before and after.
func (r *result) rewritten(changed rewrite.Result, title string) {
	r.say("%s", title)
	r.code(changed.Script, true)
	r.parts[len(r.parts)-1].unquoted = "This site keeps scripts from me. To see it, run jobcoach fix FILE or jobcoach convert FILE."
	if redact.Remove(changed.Script) != changed.Script {
		r.quote("What looks like a secret is hidden there, so put it back in your copy.")
	}
	if strings.Contains(changed.Script, "\t") {
		r.quote("Tabs are shown as spaces. For the exact file, run jobcoach fix or jobcoach convert.")
	}
	before, after := r.amounts("script_%s_requested", changed.Before), r.amounts("new_script_%s_requested", changed.After)
	if before == after {
		r.say("It asks for the same as before: %s.", after)
	} else {
		r.say("It asked for %s. Now it asks for %s.", before, after)
	}
	r.quote("These lines changed:")
	_, hunks, _ := strings.Cut(changed.Diff, "\n@@")
	r.code(strings.ReplaceAll("@@"+hunks, "\r\n", "\n"), true)
}

// amounts records a request's parts as facts, and returns them in words.
func (r *result) amounts(factName string, asked convert.Request) string {
	for _, amount := range asked.Amounts() {
		r.fact(fmt.Sprintf(factName, amount.Name), amount.Text)
	}
	return asked.String()
}

func (r *result) conversionNotes(title string, notes []convert.Note, differs bool) {
	const maxShown = 12
	notes = slices.DeleteFunc(slices.Clone(notes), func(n convert.Note) bool { return n.Differs != differs })
	if len(notes) == 0 {
		return
	}
	lines := []string{title}
	for _, n := range notes[:min(len(notes), maxShown)] {
		place := "The whole script"
		if n.Line > 0 {
			place = fmt.Sprint("Old line ", n.Line)
		}
		lines = append(lines, fmt.Sprintf("- %s: %s.", place, n.Message))
	}
	all := "For all " + text.Count(len(notes), "note") + ", run: jobcoach convert FILE"
	if len(notes) > maxShown {
		lines = append(lines, all)
	}
	r.parts = append(r.parts, part{text: strings.Join(lines, "\n"), quotesScript: true, unquoted: title + " " + all})
}

func (r *result) whatIsLeft(changed rewrite.Result, title string) {
	report := changed.Report
	if len(report.Findings) > 0 {
		r.say("%s", title)
		r.findings(report.Findings)
	}
	switch {
	case len(report.LimitsReached) > 0:
		r.say("I could not check all of the script: %s.", strings.Join(report.LimitsReached, "; "))
	case len(report.Findings) == 0:
		r.say("The linter finds nothing wrong with the new script.")
	}
}
