package server

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/service"
)

const (
	sessionCookie = "jobcoach_session"
	callerKey     = "caller"
	maxBodySize   = 1 << 20
	// maxAnonymousBodySize holds a form to sign in.
	maxAnonymousBodySize = 16 << 10
)

var (
	errCrossSite    = echo.NewHTTPError(http.StatusForbidden, "this form was sent from another site")
	errTooLarge     = echo.NewHTTPError(http.StatusRequestEntityTooLarge, "a request may be 1 MiB long")
	errFormTooLarge = echo.NewHTTPError(http.StatusRequestEntityTooLarge, "a request without signing in may be 16 KiB long")
)

// requireAuth admits a route's audience, within the limits.
func (s *Server) requireAuth(r route) echo.HandlerFunc {
	origins := http.NewCrossOriginProtection()
	if own, err := url.Parse(s.Config.URL); err == nil {
		_ = origins.AddTrustedOrigin(own.Scheme + "://" + own.Host)
	}
	return func(c echo.Context) error {
		request := c.Request()
		switch {
		case r.audience == agents && hasSecret(request, s.AgentToken), r.audience == scrapers && hasSecret(request, s.MetricsToken):
			s.chargeConnection(request, "")
			return r.handle(c)
		case r.audience == agents:
			return echo.NewHTTPError(http.StatusUnauthorized, "this needs the secret in the server's agent.token_file")
		case r.audience == anyone && request.ContentLength > maxAnonymousBodySize:
			return errFormTooLarge
		case request.ContentLength > maxBodySize:
			return errTooLarge
		case origins.Check(request) != nil:
			return errCrossSite
		}
		if r.audience == anyone {
			request.Body = http.MaxBytesReader(c.Response(), request.Body, maxAnonymousBodySize)
			return r.handle(c)
		}
		request.Body = http.MaxBytesReader(c.Response(), request.Body, maxBodySize)
		if err := s.authorize(c, r); err != nil {
			return err
		}
		if _, err := api.ReadClusterChoice(c.QueryParams()); err != nil {
			return badRequest("cluster: %v", err)
		}
		return s.serveInTurn(c, r)
	}
}

func hasSecret(request *http.Request, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(request.Header.Get("Authorization")), []byte("Bearer "+secret)) == 1
}

// hasCredential is false for other schemes, such as a proxy's Basic, under which
// identify goes by the cookie or the proxy's header.
func hasCredential(request *http.Request) bool {
	scheme, _, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "Munge")
}

func (s *Server) authorize(c echo.Context, r route) error {
	caller, err := s.identifyInTurn(c)
	if err != nil {
		return err
	}
	c.Set(callerKey, caller)
	s.chargeConnection(c.Request(), caller.User)
	header := c.Request().Header
	// A browser sends its cookie unasked, so a form must say where it comes from.
	isFormWithoutOrigin := r.method != http.MethodGet && !hasCredential(c.Request()) && header.Get("Origin")+header.Get("Sec-Fetch-Site") == "" &&
		!strings.HasPrefix(header.Get("Content-Type"), echo.MIMEApplicationJSON)
	allowed := defaultLimit
	if r.costly {
		allowed = costlyLimit
	}
	switch {
	case isFormWithoutOrigin:
		return errCrossSite
	case r.audience != users && !caller.Admin:
		return service.ErrForbidden
	case !s.limits.allow(allowed, caller.User):
		return errTooFast
	}
	return nil
}

// identifyInTurn keeps one address's guesses from taking all of the store's time.
func (s *Server) identifyInTurn(c echo.Context) (auth.Caller, error) {
	leave, err := s.gates.enter(ctxOf(c), credentialGate, s.clientAddress(c.Request()))
	if err != nil {
		return auth.Caller{}, err
	}
	defer leave()
	return s.identify(c)
}

// identify never falls back from a credential that was given and failed.
func (s *Server) identify(c echo.Context) (auth.Caller, error) {
	request := c.Request()
	ctx := request.Context()
	named := request.Header.Values(s.Config.ProxyHeader)
	switch scheme, credential, _ := strings.Cut(request.Header.Get("Authorization"), " "); {
	case strings.EqualFold(scheme, "Bearer"):
		return auth.Check(ctx, s.Store, auth.Bearer, credential)
	case strings.EqualFold(scheme, "Munge"):
		// Each try starts a process.
		if !s.limits.allow(mungeLimit, s.clientAddress(request)) {
			return auth.Caller{}, errTooFast
		}
		user, err := auth.Munge(s.Config.MungeSocket).User(ctx, s.Store, credential, request.Method, request.URL.Path)
		if user == "root" {
			return auth.Caller{User: user, Admin: true}, err
		}
		return s.listedCaller(user), err
	case len(named) > 0 && s.isProxy(addressOf(request.RemoteAddr)):
		if len(named) > 1 || !auth.IsUserName(named[0]) {
			return auth.Caller{}, auth.ErrUnproven
		}
		return s.listedCaller(named[0]), nil
	}
	cookie, err := request.Cookie(sessionCookie)
	if err != nil {
		return auth.Caller{}, errUnauthenticated
	}
	caller, err := auth.Check(ctx, s.Store, auth.Session, cookie.Value)
	if caller.IsListed {
		caller = s.listedCaller(caller.User)
	}
	return caller, err
}

// listedCaller has the rights that the settings give now.
func (s *Server) listedCaller(user string) auth.Caller {
	isListed := slices.Contains(s.Config.Admins, user)
	return auth.Caller{User: user, Admin: isListed, IsListed: isListed}
}

func callerOf(c echo.Context) auth.Caller {
	caller, _ := c.Get(callerKey).(auth.Caller)
	return caller
}

func (s *Server) session(c echo.Context) service.Session {
	choice, _ := api.ReadClusterChoice(c.QueryParams()) // requireAuth has refused a bad one.
	return s.For(callerOf(c)).On(choice)
}
