package cli

import (
	"context"
	"slices"
	"strings"

	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/monitor"
	"jobcoach/store"
)

// mailsLinks is false in a trial, where a user's link would go to the admins.
func mailsLinks(settings config.Config) bool {
	return settings.Server.URL != "" && !settings.Mail.AdminsOnly
}

// signInLinks never makes an admin's link: mail gets forwarded. Without the store, a
// link still leads to the page that signs in.
func signInLinks(ctx context.Context, server string, db store.Store) func(user string) func(page string) string {
	return func(user string) func(string) string {
		secret, err := auth.Issue(ctx, db, auth.Link, auth.Caller{User: user}, auth.MailLinkLasts)
		return func(page string) string {
			if err != nil {
				return strings.TrimRight(server, "/") + page
			}
			return auth.LinkTo(server, secret, page)
		}
	}
}

// storedFrequency lets a choice that was made through the server beat the user's file.
func storedFrequency(db store.Store, fromFile func(context.Context, string) string) func(context.Context, string) string {
	return func(ctx context.Context, user string) string {
		if chosen, _ := store.Frequencies.Get(ctx, db, user); chosen != "" || fromFile == nil {
			if !slices.Contains(monitor.Frequencies, chosen) {
				return ""
			}
			return chosen
		}
		return fromFile(ctx, user)
	}
}
