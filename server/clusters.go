package server

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"
)

// clusterLink is one choice of the filter above a page.
type clusterLink struct {
	Label, Query string
	IsCurrent    bool
}

// The pages that have the filter. Those about one cluster show the server's own unless another is chosen.
var (
	pagesOfAll = []string{"/", "/jobs", "/search", "/workloads", "/month", "/admin", "/admin/users", "/admin/actions", "/admin/outbox", statusPath}
	pagesOfOne = []string{"/check", "/ask", "/admin/nodes"}
)

// clusterLinks is nil at a site with one cluster.
func (s *Server) clusterLinks(c echo.Context, names []string) (links []clusterLink) {
	path := c.Request().URL.Path
	showsAll := slices.Contains(pagesOfAll, path)
	if len(names) < 2 || !showsAll && !slices.Contains(pagesOfOne, path) {
		return nil
	}
	chosen := c.QueryParam("cluster")
	if !showsAll && chosen == "" && s.Own != nil {
		chosen = s.Own(ctxOf(c)).Cluster
	}
	query := c.Request().URL.Query()
	query.Del("page")
	query.Del("cluster")
	if showsAll {
		links = append(links, clusterLink{"All", "?" + query.Encode(), chosen == ""})
	}
	for _, name := range names {
		query.Set("cluster", name)
		links = append(links, clusterLink{name, "?" + query.Encode(), chosen == name})
	}
	return links
}

// clusterQuery ends a link, and is "" for no cluster.
func clusterQuery(name string) string {
	if name == "" {
		return ""
	}
	return "?cluster=" + url.QueryEscape(name)
}
