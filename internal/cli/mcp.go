package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/cli/render"
)

func (a *cli) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Offer the assistant's read-only tools to another chatbot, over MCP",
		Long: "Speak the Model Context Protocol on stdin and stdout, until stdin ends. The tools answer for whoever runs this\n" +
			"or, with server.url and a token, for the token's user.",
		Example: `  {"mcpServers": {"jobcoach": {"command": "jobcoach", "args": ["mcp"]}}}`,
		Args:    cobra.NoArgs,
		RunE: a.withApp(func(ctx context.Context, run *app.App, _ []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			if render.IsTerminal(a.stdin) {
				fmt.Fprintln(a.stderr, "jobcoach: waiting for an MCP client on stdin; to ask something yourself, use jobcoach chat")
			}
			return run.ServeMCP(ctx, thisBuild().Version)
		}),
	}
}
