package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
	"jobcoach/internal/auth"
	"jobcoach/internal/text"
)

func (a *cli) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Create, list and revoke the tokens that sign in to the server"}
	cmd.AddCommand(a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
	return cmd
}

func (a *cli) tokenCreateCommand() *cobra.Command {
	var to auth.Caller
	var days uint16
	cmd := &cobra.Command{
		Use: "create --user NAME", Short: "Print a new bearer token; only its hash is kept", Args: cobra.NoArgs,
		RunE: a.withStore(func(ctx context.Context, db auth.TokenStore, _ []string) error {
			if days == 0 {
				return errors.New("--days must be 1 or more")
			}
			secret, err := auth.Issue(ctx, db, auth.Bearer, to, time.Duration(days)*24*time.Hour)
			if err != nil {
				return err
			}
			if a.format == "json" {
				return a.print().JSON(map[string]string{"token": secret, "id": auth.ID(secret)})
			}
			fmt.Fprintf(a.stderr, "Token %s lasts %s, and cannot be shown again.\n", auth.ID(secret), text.Count(int(days), "day"))
			fmt.Fprintln(a.stdout, secret)
			return nil
		}),
	}
	cmd.Flags().StringVar(&to.User, "user", "", "whose jobs it shows, by their `NAME` on the cluster")
	cmd.Flags().BoolVar(&to.Admin, "admin", false, "let it see the whole cluster")
	cmd.Flags().Uint16Var(&days, "days", 90, "let it expire after `N` days")
	_ = cmd.MarkFlagRequired("user")
	return cmd
}

func (a *cli) tokenListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the tokens, sessions and links that are still good", Args: cobra.NoArgs,
		RunE: a.withStore(func(ctx context.Context, db auth.TokenStore, _ []string) error {
			tokens, err := auth.List(ctx, db)
			if err != nil {
				return err
			}
			return a.print().Tokens(tokens)
		}),
	}
}

func (a *cli) tokenRevokeCommand() *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use: "revoke ID|TOKEN", Short: "Revoke a token with its user's sessions, or with --user all that a user has", Args: cobra.MaximumNArgs(1),
		RunE: a.withStore(func(ctx context.Context, db auth.TokenStore, args []string) error {
			revoked, err := auth.Revoke(ctx, db, strings.Join(args, ""), user)
			if err != nil {
				return err
			}
			if a.format == "json" {
				return a.print().JSON(map[string]int{"revoked": revoked})
			}
			fmt.Fprintf(a.stdout, "Revoked %s.\n", text.Count(revoked, "token"))
			return nil
		}),
	}
	cmd.Flags().StringVar(&user, "user", "", "revoke every token, session and link of `NAME`")
	return cmd
}

func (a *cli) loginCommand() *cobra.Command {
	return &cobra.Command{
		Use: "login", Short: "Print a link that signs you in to the site's pages", Args: cobra.NoArgs,
		RunE: a.withApp(func(ctx context.Context, run *app.App, _ []string) error {
			if run.Settings.Server.URL == "" {
				return errors.New("this site has no pages, or server.url is not set; jobcoach jobs shows your jobs here")
			}
			link, err := run.Client().Login(ctx)
			if err != nil {
				return err
			}
			if a.format == "json" {
				return a.print().JSON(map[string]string{"url": link})
			}
			fmt.Fprintf(a.stderr, "Open this within %.0f minutes. It works once.\n", auth.LoginLinkLasts.Minutes())
			fmt.Fprintln(a.stdout, text.Visible(link))
			return nil
		}),
	}
}

func (a *cli) withStore(work func(context.Context, auth.TokenStore, []string) error) runner {
	return a.withApp(func(ctx context.Context, run *app.App, args []string) error {
		db, err := run.OpenStore(ctx)
		if err != nil {
			return err
		}
		return work(ctx, db, args)
	})
}
