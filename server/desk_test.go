package server

var deskAttempts = routeAttempts{
	"GET /admin/users":   {"", "", "401 403 401 200 403"},
	"GET /admin/actions": {"", "", "401 403 401 200 403"},
	"GET /admin/outbox":  {"", "", "401 403 401 200 403"},
}
