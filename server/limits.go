package server

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"
)

// rateLimit is so many requests a second, after a burst.
type rateLimit struct {
	rate  rate.Limit
	burst int
}

// The first two are for each user, and the next two for each address.
var (
	defaultLimit = rateLimit{10_000, 10_000}
	costlyLimit  = rateLimit{10, 100}
	mungeLimit   = rateLimit{50, 200}
	signInLimit  = rateLimit{2, 30}
	// lookUpLimit is for all who have the scheduler asked about a name, without signing in.
	lookUpLimit = rateLimit{1, 20}
	// linkMailLimit is for each user, whoever asks.
	linkMailLimit = rateLimit{rate.Every(20 * time.Minute), 2}
)

var errTooFast = echo.NewHTTPError(http.StatusTooManyRequests, "too many requests; try again in a few seconds")

type limiters struct {
	sync.Mutex
	byClient map[limited]*rate.Limiter
}

type limited struct {
	rateLimit
	client string
}

func (l *limiters) allow(p rateLimit, client string) bool {
	const maxClients = 50_000
	l.Lock()
	defer l.Unlock()
	key := limited{p, client}
	if l.byClient[key] == nil {
		if len(l.byClient) >= maxClients {
			maps.DeleteFunc(l.byClient, func(k limited, limiter *rate.Limiter) bool { return limiter.Tokens() >= float64(k.burst) })
		}
		if l.byClient == nil || len(l.byClient) >= maxClients {
			l.byClient = map[limited]*rate.Limiter{}
		}
		l.byClient[key] = rate.NewLimiter(p.rate, p.burst)
	}
	return l.byClient[key].Allow()
}
