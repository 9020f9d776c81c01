package api

import (
	"context"
	"net/url"

	"jobcoach/internal/advice/report"
)

// Account implements Service.
func (c Client) Account(ctx context.Context, account, period string) (report.Account, error) {
	return get[report.Account](ctx, c, "/accounts/"+url.PathEscape(account)+"/report", url.Values{"month": {period}})
}

// Account implements Service.
func (f Fallback) Account(ctx context.Context, account, period string) (report.Account, error) {
	return try(ctx, f, func(s Service) (report.Account, error) { return s.Account(ctx, account, period) })
}
