// Package docsearch finds the passages that answer a question, in the linter's
// rules, a short guide for newcomers and a site's own pages.
package docsearch

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"runtime"
	"strings"

	_ "modernc.org/sqlite" // The full-text index.

	"jobcoach/lint"
)

// Passage is a part of one page. All its fields are safe for a terminal.
type Passage struct {
	Title string `json:"title"`
	// Source names the page to a user: a path below the site's folder,
	// "jobcoach explain RULE" or "jobcoach guide".
	Source string `json:"source"`
	// URL is set for a site's page, if the site gave a base URL.
	URL  string `json:"url,omitempty"`
	Text string `json:"text"`
}

// IsSites is false for our own guide and rules.
func (p Passage) IsSites() bool { return !strings.HasPrefix(p.Source, "jobcoach ") }

// IsRule is true of the page on one of the linter's rules.
func (p Passage) IsRule() bool { return strings.HasPrefix(p.Source, "jobcoach explain ") }

type origin int

const (
	fromRule origin = iota
	fromGuide
	fromSite
)

type entry struct {
	Passage
	origin origin
	// prose is the part of Text that is searched.
	prose string
}

// Index is safe for concurrent use, and needs no closing.
type Index struct {
	db      *sql.DB
	entries []entry // By row id.
	rules   map[string]int
	// headings holds the words of all titles, for correcting typos.
	headings []string
}

//go:embed guide
var guide embed.FS

// Open indexes the rules, the guide and, unless folder is "", the Markdown, text
// and HTML files below it. The list holds an error for each file left out.
func Open(folder, baseURL string) (*Index, []error, error) {
	var base *url.URL
	if baseURL != "" {
		var err error
		if base, err = url.Parse(baseURL); err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
			return nil, nil, fmt.Errorf("the pages' address %q is not a URL such as https://docs.example.edu/", baseURL)
		}
	}
	index := &Index{rules: map[string]int{}}
	index.addRules()
	if err := index.addGuide(); err != nil {
		return nil, nil, err
	}
	var skipped []error
	if folder != "" {
		var err error
		skipped, err = readFolder(folder, func(path string, sections []section) {
			link := ""
			if base != nil {
				link = base.JoinPath(escapePath(path)).String()
			}
			index.add(fromSite, path, link, sections)
		})
		if err != nil {
			return nil, nil, err
		}
	}
	if err := index.build(); err != nil {
		return nil, nil, fmt.Errorf("indexing the pages: %w", err)
	}
	return index, skipped, nil
}

func escapePath(path string) string {
	return strings.ReplaceAll(url.PathEscape(path), "%2F", "/")
}

func (x *Index) addRules() {
	show := strings.NewReplacer("\r", "␍", "\x00", "␀")
	for _, rule := range lint.Rules() {
		body := fmt.Sprintf("%s\n\nBad:\n%s\n\nGood:\n%s", rule.Why, strings.TrimSpace(show.Replace(rule.Bad)), strings.TrimSpace(show.Replace(rule.Good)))
		x.rules[rule.ID] = len(x.entries)
		// The examples are not searched: a program that one happens to run is not its topic.
		x.entries = append(x.entries, entry{Passage{Title: rule.ID, Source: "jobcoach explain " + rule.ID, Text: sanitize(body)}, fromRule, rule.Why})
	}
}

func (x *Index) addGuide() error {
	return fs.WalkDir(guide, "guide", func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		page, err := guide.ReadFile(path)
		x.add(fromGuide, "jobcoach guide", "", markdownSections(string(page)))
		return err
	})
}

func (x *Index) add(from origin, source, link string, sections []section) {
	for _, s := range sections {
		for _, piece := range split(sanitize(s.body)) {
			x.entries = append(x.entries, entry{Passage{Title: oneLine(s.title), Source: oneLine(source), URL: link, Text: piece}, from, piece})
		}
	}
}

func (x *Index) build() (err error) {
	if x.db, err = sql.Open("sqlite", ":memory:"); err != nil {
		return err
	}
	runtime.AddCleanup(x, func(db *sql.DB) { _ = db.Close() }, x.db)
	// A database in memory belongs to its one connection.
	x.db.SetMaxOpenConns(1)
	if _, err := x.db.Exec(`CREATE VIRTUAL TABLE passages USING fts5(title, body, content='', tokenize='porter unicode61')`); err != nil {
		return err
	}
	tx, err := x.db.Begin()
	if err != nil {
		return err
	}
	insert, err := tx.Prepare(`INSERT INTO passages(rowid, title, body) VALUES (?, ?, ?)`)
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	seen := map[string]bool{}
	for id, e := range x.entries {
		if _, err := insert.Exec(id, e.Title, e.prose); err != nil {
			return errors.Join(err, tx.Rollback())
		}
		for _, word := range tokenize(e.Title) {
			if !seen[word] && !stopWords()[word] {
				seen[word] = true
				x.headings = append(x.headings, word)
			}
		}
	}
	return tx.Commit()
}
