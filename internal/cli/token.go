package cli

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/auth"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// idLength is how much of a token's hash names it.
const idLength = 12

func (a *cli) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Create, list and revoke the tokens that sign in to the server"}
	cmd.AddCommand(a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
	return cmd
}

func (a *cli) withStore(work func(*cobra.Command, []string, store.Store) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := a.settings()
		if err != nil {
			return err
		}
		db, err := openStore(cmd.Context(), settings, false)
		if err != nil {
			return err
		}
		defer db.Close()
		return work(cmd, args, db)
	}
}

func (a *cli) tokenCreateCommand() *cobra.Command {
	var to auth.Caller
	var days uint16
	cmd := &cobra.Command{
		Use: "create --user NAME", Short: "Print a new bearer token; only its hash is kept", Args: cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, db store.Store) error {
			if days == 0 {
				return errors.New("--days must be 1 or more")
			}
			secret, err := auth.Issue(cmd.Context(), db, auth.Bearer, to, time.Duration(days)*24*time.Hour)
			if err != nil {
				return err
			}
			if a.format == "json" {
				return a.printJSON(map[string]string{"token": secret, "id": auth.Key(secret)[:idLength]})
			}
			fmt.Fprintf(a.stderr, "Token %s lasts %s, and cannot be shown again.\n", auth.Key(secret)[:idLength], text.Count(int(days), "day"))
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
	type listed struct {
		ID string `json:"id"`
		store.Token
	}
	return &cobra.Command{
		Use: "list", Short: "List the tokens, sessions and links that are still good", Args: cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, db store.Store) error {
			all, err := store.Tokens.All(cmd.Context(), db)
			if err != nil {
				return err
			}
			tokens := []listed{}
			for _, key := range slices.Sorted(maps.Keys(all)) {
				if all[key].Expires.After(time.Now()) {
					tokens = append(tokens, listed{key[:min(len(key), idLength)], all[key]})
				}
			}
			slices.SortStableFunc(tokens, func(a, b listed) int { return a.Created.Compare(b.Created) })
			if a.format == "json" {
				return a.printJSON(map[string]any{"tokens": tokens})
			}
			table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "ID\tKIND\tUSER\tADMIN\tEXPIRES")
			for _, t := range tokens {
				fmt.Fprintf(table, "%s\t%s\t%s\t%t\t%s\n", t.ID, t.Kind, text.Visible(t.User), t.Admin, t.Expires.Local().Format("2006-01-02 15:04"))
			}
			return table.Flush()
		}),
	}
}

func (a *cli) tokenRevokeCommand() *cobra.Command {
	var user string
	cmd := &cobra.Command{
		Use: "revoke ID|TOKEN", Short: "Revoke a token with its user's sessions, or with --user all that a user has", Args: cobra.MaximumNArgs(1),
		RunE: a.withStore(func(cmd *cobra.Command, args []string, db store.Store) error {
			all, err := store.Tokens.All(cmd.Context(), db)
			if err != nil {
				return err
			}
			var b store.Batch
			revoked, owner := 0, user
			isNamed := func(key string) bool {
				return len(args) > 0 && (key == auth.Key(args[0]) || key[:min(len(key), idLength)] == args[0])
			}
			for key, t := range all {
				if isNamed(key) {
					owner = t.User
				}
			}
			// A token may have been traded for sessions, which must end with it.
			for key, t := range all {
				if isNamed(key) || t.User == user || t.User == owner && t.Kind != auth.Bearer {
					store.Tokens.Delete(&b, key)
					store.RevokedTokens.Put(&b, key, t)
					revoked++
				}
			}
			if revoked == 0 {
				return errors.New("there is no such token; jobcoach token list shows them")
			}
			if err := db.Apply(cmd.Context(), b); err != nil {
				return err
			}
			if a.format == "json" {
				return a.printJSON(map[string]int{"revoked": revoked})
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			if settings.Server.URL == "" {
				return errors.New("this site has no pages, or server.url is not set; jobcoach jobs shows your jobs here")
			}
			var link map[string]string
			if err := call(cmd.Context(), settings, http.MethodPost, "/login", nil, &link); err != nil {
				return err
			}
			if a.format == "json" {
				return a.printJSON(link)
			}
			fmt.Fprintf(a.stderr, "Open this within %.0f minutes. It works once.\n", auth.LoginLinkLasts.Minutes())
			fmt.Fprintln(a.stdout, text.Visible(link["url"]))
			return nil
		},
	}
}
