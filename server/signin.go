package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/auth"
	"jobcoach/store"
)

func (s *Server) signInRoutes() []route {
	return []route{
		{get, "/signin", anyone, cheap, s.signInPage},
		{post, "/signin", anyone, cheap, s.signIn},
		{post, "/signin/mail", anyone, cheap, s.mailLink},
		{post, "/signout", users, cheap, s.signOut},
	}
}

type signInForm struct {
	// Link is the secret of a link that is good, and User whom it is for.
	Link, User, To string
	// Nonce tells this page's second click from anyone else's use of the link.
	Nonce               string
	Spent, Mails, Asked bool
}

// localPath keeps a link from leading to another site, or out of our prefix.
func localPath(to string) string {
	const maxLength = 2000
	parsed, err := url.Parse(to)
	if err != nil || len(to) > maxLength || !strings.HasPrefix(to, "/") || strings.HasPrefix(to, "//") {
		return "/"
	}
	// Browsers take a backslash for a slash, and drop spaces at the end.
	if strings.Contains(parsed.Path, "//") || strings.ContainsAny(to, `\ `) || slices.Contains(strings.Split(parsed.Path, "/"), "..") {
		return "/"
	}
	return to
}

func (s *Server) redirect(c echo.Context, page string) error {
	return c.Redirect(http.StatusSeeOther, s.Config.Prefix()+page)
}

// signInPage changes nothing, since mail scanners open every link.
func (s *Server) signInPage(c echo.Context) error {
	leave, err := s.gates.enter(ctxOf(c), credentialGate, s.clientAddress(c.Request()))
	if err != nil {
		return err
	}
	defer leave()
	form := signInForm{To: localPath(c.QueryParam("to")), Mails: s.Mails}
	invited, err := auth.Check(ctxOf(c), s.Store, auth.Link, c.QueryParam("link"))
	if err != nil && !errors.Is(err, auth.ErrUnproven) {
		return err
	}
	if present, unknown := s.identify(c); unknown == nil && (err != nil || present == invited) {
		return s.redirect(c, form.To)
	}
	form.Spent = err != nil && c.QueryParam("link") != ""
	if err == nil {
		form.Link = c.QueryParam("link")
		form.User = invited.User
		form.Nonce = rand.Text()
	}
	return s.render(c, http.StatusOK, "signin", "Sign in", form)
}

// signIn takes a link, which it spends, or a bearer token.
func (s *Server) signIn(c echo.Context) error {
	if !s.limits.allow(signInLimit, s.clientAddress(c.Request())) {
		return errTooFast
	}
	caller, err := auth.Redeem(ctxOf(c), s.Store, c.FormValue("link"), c.FormValue("nonce"))
	if token := strings.TrimSpace(c.FormValue("token")); token != "" {
		caller, err = auth.Check(ctxOf(c), s.Store, auth.Bearer, token)
	}
	if errors.Is(err, auth.ErrUnproven) {
		return s.render(c, http.StatusUnauthorized, "signin", "Sign in", signInForm{To: localPath(c.FormValue("to")), Spent: true, Mails: s.Mails})
	} else if err != nil {
		return err
	}
	secret, err := auth.Issue(ctxOf(c), s.Store, auth.Session, caller, auth.SessionLasts)
	if err != nil {
		return err
	}
	s.setCookie(c, secret, auth.SessionLasts)
	return s.redirect(c, localPath(c.FormValue("to")))
}

func (s *Server) setCookie(c echo.Context, secret string, lasting time.Duration) {
	c.SetCookie(&http.Cookie{
		Name: sessionCookie, Value: secret, Path: cmp.Or(s.Config.Prefix(), "/"), MaxAge: int(lasting.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.IsTLS() || strings.HasPrefix(s.Config.URL, "https:"),
	})
}

func (s *Server) signOut(c echo.Context) error {
	if cookie, err := c.Cookie(sessionCookie); err == nil {
		if _, err := auth.Spend(ctxOf(c), s.Store, auth.Session, cookie.Value); err != nil && !errors.Is(err, auth.ErrUnproven) {
			return err
		}
	}
	if err := s.endConversation(c); err != nil {
		return err
	}
	s.setCookie(c, "", -time.Second)
	clearCache(c)
	return s.redirect(c, "/signin")
}

// clearCache removes the pages that were kept for the Back button.
func clearCache(c echo.Context) { c.Response().Header().Set("Clear-Site-Data", `"cache"`) }

// mailLink answers alike for any name.
func (s *Server) mailLink(c echo.Context) error {
	if !s.limits.allow(signInLimit, s.clientAddress(c.Request())) {
		return errTooFast
	}
	form := signInForm{To: localPath(c.FormValue("to")), Asked: true, Mails: s.Mails}
	if user := strings.TrimSpace(c.FormValue("user")); s.Mails && auth.IsUserName(user) {
		if err := s.queueLink(ctxOf(c), user, form.To); err != nil {
			return err
		}
	}
	return s.render(c, http.StatusOK, "signin", "Sign in", form)
}

// queueLink writes only to someone who has a job, or has had one.
func (s *Server) queueLink(ctx context.Context, user, page string) error {
	session := s.For(auth.Caller{User: user})
	isKnown, err := session.HasStoredJobs(ctx)
	if err != nil {
		return err
	}
	isKnown = isKnown || s.limits.allow(lookUpLimit, "") && session.HasQueuedJobs(ctx)
	if !isKnown || !s.limits.allow(linkMailLimit, user) {
		return nil
	}
	var b store.Batch
	id := "signin-" + auth.Key(user + time.Now().String())[:16]
	b.Outbox.Put(id, store.Message{ID: id, Queued: time.Now(), User: user, SignIn: true, Page: page})
	own, err := s.OwnStore(ctx)
	if err != nil {
		return err
	}
	return own.Apply(ctx, b)
}
