package server

var listAttempts = routeAttempts{
	"GET /jobs":          {"?user=alice", "", "401 403 401 200 403"},
	"GET /search":        {"?q=ID", "", "401 200 401 303 200"},
	"GET /api/v1/search": {"?user=*", "", "401 403 401 200 403"},
}
