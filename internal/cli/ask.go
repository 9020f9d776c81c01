package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/assistant"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

func (a *cli) askCommand() *cobra.Command {
	var f askFlags
	var showPrompt bool
	cmd := &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Ask about your jobs in plain words",
		Long: "Ask about your jobs, a script or the cluster. Every figure is computed; a language model, if the site has one, adds words.\n" +
			"A job script that the question names is read. A QUESTION of - is read from stdin, and may hold a script.",
		Example: "  jobcoach ask how efficient was job 1234\n  jobcoach ask 'what should I request for job.sh?'\n  jobcoach ask write me a GROMACS script for 2 hours",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give a question, as in: jobcoach ask how efficient was job 1234")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			q, err := a.question(strings.Join(args, " "), f.script)
			if err != nil {
				return err
			}
			c, err := a.newConsultant(f.pastFlags)
			if err != nil {
				return err
			}
			defer c.close()
			if !showPrompt {
				_, err := a.answer(ctx, c, q)
				return err
			}
			body, err := c.preview(ctx, q)
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "%s\n", body)
			}
			return err
		},
	}
	f.addTo(cmd)
	cmd.Flags().BoolVar(&showPrompt, "show-prompt", false, "print the request that the model would get, and send nothing")
	return cmd
}

type askFlags struct {
	pastFlags
	script string
}

func (f *askFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.script, "script", "", "ask about the job script in `FILE`; - is stdin")
	cmd.Flags().StringVar(&f.from, "from", "", "read the saved history in `FILE`, in place of the store and the scheduler")
	cmd.Flags().StringVar(&f.user, "user", "", "with --from, ask as `NAME`")
}

func (a *cli) question(message, scriptFile string) (q assistant.Question, err error) {
	q.Message = message
	if message == "-" {
		if q.Message, err = text.ReadAll(a.stdin, service.LargestScript); err != nil {
			return q, fmt.Errorf("stdin: %w", err)
		}
	}
	return q, a.attach(&q, scriptFile)
}

// attach reads the script that a flag or the question names. Of the files that a question
// names it takes only a job script, so no other can be sent to a model by chance.
func (a *cli) attach(q *assistant.Question, file string) error {
	if file != "" {
		source, err := a.scriptSource(file)
		q.Script, q.ScriptName = string(source), dumpName(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
	}
	for word := range strings.FieldsSeq(text.Clip(q.Words(), assistant.LongestQuestion)) {
		word = strings.TrimRight(strings.Trim(word, "\"'`()"), "?!,.:;\"'`)")
		info, err := os.Stat(word)
		if isNamedAsScript := scriptEnding().MatchString(word); err != nil && isNamedAsScript && q.Words() == strings.TrimSpace(q.Message) && word != q.ScriptName {
			q.Script, q.ScriptName = "", "" // an earlier turn's script must not pass for this one
			a.warn(fmt.Errorf("%s is not read: %w", word, errors.Unwrap(err)))
		} else if err == nil && info.Mode().IsRegular() && info.Size() <= service.LargestScript {
			if source, _ := os.ReadFile(word); isNamedAsScript || hasDirective().Match(source) {
				return a.attach(q, word)
			}
		}
	}
	return nil
}

var (
	scriptEnding = text.Pattern(`\w\.(?:sh|sbatch|slurm|pbs)$`)
	hasDirective = text.Pattern(`(?m)^#(?:SBATCH|PBS)\b`)
)

func (a *cli) answer(ctx context.Context, c *consultant, q assistant.Question) (assistant.Answer, error) {
	const eraseLine = "\r\x1b[K"
	progress := func(string) {}
	if isTerminal(a.stderr) {
		progress = func(doing string) { fmt.Fprint(a.stderr, eraseLine, text.Visible(doing)) }
	}
	answer, err := c.ask(ctx, q, func(doing string) { progress(doing + "…") })
	progress("")
	switch {
	case err != nil:
		return answer, errors.New(strings.TrimPrefix(err.Error(), service.ErrInvalid.Error()+": "))
	case a.format == "json":
		return answer, a.printJSON(answer)
	}
	printAnswer(a.stdout, answer.Text)
	if answer.Note != "" {
		a.warn(errors.New(answer.Note))
	}
	return answer, nil
}

// printAnswer leaves code as it is, to be copied.
func printAnswer(to io.Writer, answer string) {
	const width = 88
	for i, block := range assistant.Blocks(answer) {
		if i > 0 {
			fmt.Fprintln(to)
		}
		for line := range strings.SplitSeq(block.Text, "\n") {
			if item, isItem := strings.CutPrefix(line, "- "); isItem && !block.IsCode {
				line = "- " + strings.ReplaceAll(text.Wrap(item, width-2), "\n", "\n  ")
			} else if !block.IsCode {
				line = text.Wrap(line, width)
			}
			fmt.Fprintln(to, line)
		}
	}
}
