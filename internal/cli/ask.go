package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/assistant"
	"jobcoach/internal/cli/render"
	"jobcoach/internal/service"
	"jobcoach/internal/service/importer"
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
		RunE: a.withApp(func(ctx context.Context, run *app.App, args []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			q, err := a.question(strings.Join(args, " "), f.script)
			if err != nil {
				return err
			}
			c, err := run.Chat(ctx, f.from, f.user)
			if err != nil {
				return err
			}
			if !showPrompt {
				_, err := a.answer(ctx, c, q)
				return err
			}
			body, err := c.Preview(ctx, q)
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "%s\n", body)
			}
			return err
		}),
	}
	f.addTo(cmd)
	cmd.Flags().BoolVar(&showPrompt, "show-prompt", false, "print the request that the model would get, and send nothing")
	return cmd
}

type askFlags struct {
	from, user, script string
}

func (f *askFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.script, "script", "", "ask about the job script in `FILE`; - is stdin")
	addFromFlag(cmd, &f.from)
	cmd.Flags().StringVar(&f.user, "user", "", "with --from, ask as `NAME`")
}

func (a *cli) question(message, scriptFile string) (q assistant.Question, err error) {
	q.Message = message
	if message == "-" {
		if q.Message, err = text.ReadAll(a.stdin, service.MaxScriptSize); err != nil {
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
		q.Script, q.ScriptName = string(source), importer.NameOf(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
	}
	for word := range strings.FieldsSeq(text.Clip(q.Words(), assistant.MaxQuestionLength)) {
		word = strings.TrimRight(strings.Trim(word, "\"'`()"), "?!,.:;\"'`)")
		info, err := os.Stat(word)
		isNamedAsScript := scriptEnding().MatchString(word)
		hasPastedScript := q.Words() != strings.TrimSpace(q.Message)
		if err != nil && isNamedAsScript && !hasPastedScript && word != q.ScriptName {
			q.Script, q.ScriptName = "", "" // an earlier turn's script must not pass for this one
			a.warn(fmt.Errorf("%s is not read: %w", word, errors.Unwrap(err)))
		} else if err == nil && info.Mode().IsRegular() && info.Size() <= service.MaxScriptSize {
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

func (a *cli) answer(ctx context.Context, c *app.Chat, q assistant.Question) (assistant.Answer, error) {
	const eraseLine = "\r\x1b[K"
	progress := func(string) {}
	if render.IsTerminal(a.stderr) {
		progress = func(doing string) { fmt.Fprint(a.stderr, eraseLine, text.Visible(doing)) }
	}
	answer, err := c.Ask(ctx, q, func(doing string) { progress(doing + "…") })
	progress("")
	if err != nil {
		return answer, errors.New(strings.TrimPrefix(err.Error(), service.ErrInvalid.Error()+": "))
	}
	return answer, a.print().Answer(answer)
}
