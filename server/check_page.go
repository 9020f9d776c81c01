package server

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice"
	"jobcoach/internal/api"
)

type checkView struct {
	Script, Problem string
	// File names the one that was uploaded, and is "" for pasted text.
	File          string
	Checked       bool
	Findings      int
	LimitsReached []string
	Listing       listing
	Forecast      advice.Forecast
}

const checkTitle = "Check a script"

// read prefers a file, which alone keeps its line endings: a browser sends those of pasted text as CRLF, whatever they were.
func (v *checkView) read(c echo.Context) error {
	file, header, err := c.Request().FormFile("file")
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		v.Script = strings.ReplaceAll(c.FormValue("script"), "\r\n", "\n")
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	v.Script, v.File = string(content), header.Filename
	return err
}

func (s *Server) checkPage(c echo.Context) error {
	var v checkView
	if c.Request().Method == http.MethodGet {
		return s.show(c, "check", checkTitle, v, nil)
	}
	if err := errors.Join(c.Request().ParseForm(), v.read(c)); err != nil {
		return errors.Join(err, badRequest("the form cannot be read"))
	}
	keepForBack(c)
	checked, err := s.session(c).LintOn(ctxOf(c), v.Script, nil)
	if err != nil {
		v.Problem = s.refusalOf(c, err).Message
		return s.render(c, http.StatusBadRequest, "check", checkTitle, v)
	}
	v.Checked, v.Findings, v.Listing = true, len(checked.Findings), listingOf(v.Script, checked.Findings)
	v.LimitsReached = checked.LimitsReached
	v.Forecast, err = s.session(c).Predict(ctxOf(c), api.PredictRequest{Script: v.Script, Name: v.File})
	return s.show(c, "check", checkTitle, v, err)
}
