package server

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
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
	Link, User, To      string
	Spent, Mails, Asked bool
}

var localPathPattern = text.Pattern(`^/([\w\[\]+.-]+/?)*(\?cluster=[\w.-]+)?$`)

// localPath keeps a link from leading to another site.
func localPath(to string) string {
	if !localPathPattern().MatchString(to) || strings.Contains(to, "..") {
		return "/"
	}
	return to
}

func (s *Server) redirect(c echo.Context, page string) error {
	return c.Redirect(http.StatusSeeOther, s.Config.Prefix()+page)
}

// signInPage changes nothing, since mail scanners open every link.
func (s *Server) signInPage(c echo.Context) error {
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
	}
	return s.render(c, http.StatusOK, "signin", "Sign in", form)
}

// signIn takes a link, which it spends, or a bearer token.
func (s *Server) signIn(c echo.Context) error {
	if !s.limits.allow(signInLimit, peer(c.Request()).String()) {
		return errTooFast
	}
	caller, err := auth.Spend(ctxOf(c), s.Store, auth.Link, c.FormValue("link"))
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
	s.setCookie(c, "", -time.Second)
	return s.redirect(c, "/signin")
}

// mailLink writes only to someone who has had jobs, and answers alike for any name.
func (s *Server) mailLink(c echo.Context) error {
	if !s.limits.allow(signInLimit, peer(c.Request()).String()) {
		return errTooFast
	}
	if user := strings.TrimSpace(c.FormValue("user")); s.Mails && auth.IsUserName(user) {
		err := s.Store.VisitJobs(ctxOf(c), store.JobQuery{User: user, Last: 1}, func(string, []job.Job) error {
			if !s.limits.allow(linkMailLimit, user) {
				return nil
			}
			var b store.Batch
			id := "signin-" + auth.Key(user + time.Now().String())[:16]
			b.Outbox.Put(id, store.Message{ID: id, Queued: time.Now(), User: user, SignIn: true})
			own, err := s.OwnStore(ctxOf(c))
			if err != nil {
				return err
			}
			return own.Apply(ctxOf(c), b)
		})
		if err != nil {
			return err
		}
	}
	return s.render(c, http.StatusOK, "signin", "Sign in", signInForm{Asked: true, Mails: s.Mails})
}
