package submit

import (
	"errors"

	"jobcoach/internal/config"
	"jobcoach/internal/config/load"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/submit/cache"
)

// LoadSettings is load.ForWrapper, which a large file costs only once.
func LoadSettings(named string) (config.Config, error) {
	type sections struct {
		Scheduler directive.Dialect `json:",omitempty"`
		Wrapper   config.Wrapper
		Lint      config.Lint `json:",omitzero"`
		Mistake   string
	}
	path := load.FindFile(named)
	s := cache.Parsed("settings", path, func() sections {
		c, err := load.ForWrapper(path)
		return sections{c.Scheduler, c.Wrapper, c.Lint, messageOf(err)}
	})
	return config.Config{Path: path, Scheduler: s.Scheduler, Wrapper: s.Wrapper, Lint: s.Lint}, errorOf(s.Mistake)
}

// LoadOwnSite is LoadSite for the settings' file. It leaves out the other users, and a large file costs it only once.
func (l *Linter) LoadOwnSite() error { return l.loadSite(l.Settings.Lint.Site, loadOwnSite) }

func loadOwnSite(path string) (*site.Site, error) {
	type result struct {
		Site    *site.Site
		Mistake string
	}
	r := cache.Parsed("site", path, func() result {
		loaded, err := site.Load(path)
		if err == nil && len(loaded.Limits.Users) > 0 {
			loaded.Limits = loaded.Limits.OnlyFor(UserName())
		}
		return result{loaded, messageOf(err)}
	})
	return r.Site, errorOf(r.Mistake)
}

func messageOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func errorOf(message string) error {
	if message == "" {
		return nil
	}
	return errors.New(message)
}
