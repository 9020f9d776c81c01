package server

import (
	"strconv"

	"github.com/labstack/echo/v4"
)

// pager is one page of a list, with the queries of its neighbours.
type pager[T any] struct {
	Items          []T
	Total          int
	Previous, Next string
}

func pageFrom[T any](c echo.Context, all []T) pager[T] {
	const length = 50
	page, _ := number(c, "page", 1, 1, (len(all)+length-1)/length)
	page = max(page, 1)
	query := func(page int) string {
		values := c.Request().URL.Query()
		values.Set("page", strconv.Itoa(page))
		return "?" + values.Encode()
	}
	p := pager[T]{Items: all[(page-1)*length : min(page*length, len(all))], Total: len(all)}
	if page > 1 {
		p.Previous = query(page - 1)
	}
	if page*length < len(all) {
		p.Next = query(page + 1)
	}
	return p
}
