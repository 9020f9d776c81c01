package docsearch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"jobcoach/internal/testutil/property"
)

func assertFit(t assert.TestingT, p Passage) {
	assert.LessOrEqual(t, utf8.RuneCountInString(p.Text), maxPassage, p.Title)
	assert.NotEmpty(t, p.Text)
	all := p.Title + p.Source + p.URL + strings.ReplaceAll(p.Text, "\n", "")
	assert.True(t, utf8.ValidString(all))
	assert.False(t, strings.ContainsFunc(all, func(r rune) bool { return !unicode.IsPrint(r) }), "%q", all)
}

func folderOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

func sitePassages(x *Index) (list []Passage) {
	for _, e := range x.entries {
		if e.origin == fromSite {
			list = append(list, e.Passage)
		}
	}
	return list
}

func TestPages(t *testing.T) {
	for name, c := range map[string]struct {
		page string
		want []string // Each passage's title and text.
	}{
		"nested.md":       {"# A\none\n## B\ntwo\n### C\nthree\n## D ##\nfour", []string{"A", "one", "A: B", "two", "A: B: C", "three", "A: D", "four"}},
		"fence.md":        {"# A\n```sh\n# comment\n<!-- x -->\n```\nend", []string{"A", "# comment\n<!-- x -->\n\nend"}},
		"matter.md":       {"--- \ntitle: \"Disks\" \ndraft: no\n--- \ntext", []string{"Disks", "text"}},
		"comment.md":      {"a <!-- b --> c\n\n<!--\n# d\n-->\nend", []string{"comment", "a  c\n\nend"}},
		"marks.md":        {"- scancel <jobid>\n- ls *.fq*, `a_b` and __init__", []string{"marks", "- scancel <jobid>\n- ls *.fq*, `a_b` and __init__"}},
		"links.md":        {"[a](https://x.example/a) [b](b.md) ![c](https://x.example/c.png) [d](javascript:x)", []string{"links", "a (https://x.example/a) b c d"}},
		"bare_script.txt": {"#!/bin/bash\n# load\nrun \x1b[2J", []string{"bare script", "#!/bin/bash\n# load\nrun \\x1b[2J"}},
		"underlined.TXT":  {"A\n===\none\n\nB\n---\ntwo", []string{"A", "one", "A: B", "two"}},
		"hidden.html": {`<title>T</title><nav>a</nav><script>b</script><style>c</style><!-- d --><p hidden>e</p><p style="DISPLAY: none">f</p>
			<div role=navigation>g</div><p aria-hidden=true>h</p><p>seen &amp; <b>he</b>ard`, []string{"T", "seen & heard"}},
		"layout.htm": {`<div>menu</div><main><h1>A<a class=headerlink>¶</a></h1><pre>x` + "\n" + `  y</pre><table><tr><td>1<td>2<tr><td>3<td>4</table>
			<a href="mailto:h@example.edu">us</a></main>`, []string{"A", "x\n  y\n\n1 | 2\n3 | 4\n\nus (h@example.edu)"}},
	} {
		t.Run(name, func(t *testing.T) {
			index, skipped, err := Open(folderOf(t, map[string]string{name: c.page}), "")
			require.NoError(t, err)
			require.Empty(t, skipped)
			var got []string
			for _, p := range sitePassages(index) {
				got = append(got, p.Title, p.Text)
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestEncodings(t *testing.T) {
	for name, e := range map[string]encoding.Encoding{
		"UTF-8": utf.UTF8, "BOM": utf.UTF8BOM, "Latin-1": charmap.ISO8859_1,
		"UTF-16LE": utf.UTF16(utf.LittleEndian, utf.UseBOM), "UTF-16BE": utf.UTF16(utf.BigEndian, utf.UseBOM),
	} {
		page, err := e.NewEncoder().String("#\u00a0Größe\r\n\r\nZwölf\r\nKnoten\r\n")
		require.NoError(t, err)
		index, _, err := Open(folderOf(t, map[string]string{"a b/100%#.md": page}), "https://docs.example.edu/")
		require.NoError(t, err)
		assert.Equal(t, []Passage{{"Größe", "a b/100%#.md", "https://docs.example.edu/a%20b/100%25%23.md", "Zwölf\nKnoten"}}, index.Search("zwölf", 3), name)
	}
}

func TestWhatIsLeftOut(t *testing.T) {
	outside := folderOf(t, map[string]string{"secret.md": "secret"})
	folder := folderOf(t, map[string]string{
		"good.md": "good", "caf\xe9.md": "odd name", ".git/a.md": "hidden", ".b.md": "hidden", "logo.png": "\x00",
		"binary.txt": "a\x00b", "large.md": strings.Repeat("a", maxFileBytes+1), "deep.html": strings.Repeat("<div>", 1000),
	})
	require.NoError(t, os.Symlink(filepath.Join(outside, "secret.md"), filepath.Join(folder, "out.md")))
	require.NoError(t, os.Symlink(outside, filepath.Join(folder, "outside")))
	require.NoError(t, os.Symlink("good.md", filepath.Join(folder, "in.md")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(folder, "pipe.md"), 0o600))
	link := filepath.Join(t.TempDir(), "current")
	require.NoError(t, os.Symlink(folder, link))

	index, skipped, err := Open(link, "")
	require.NoError(t, err)
	var texts []string
	for _, p := range sitePassages(index) {
		texts = append(texts, p.Text)
		assertFit(t, p)
	}
	assert.Equal(t, []string{"odd name", "good", "good"}, texts)
	want := []string{"binary.txt: the file is binary", "deep.html: ", "large.md: the file is larger than the limit of 2 MiB", "out.md: path escapes", "pipe.md: it is not a regular file"}
	require.Len(t, skipped, len(want))
	for i := range want {
		assert.ErrorContains(t, skipped[i], want[i])
	}
}

func TestTooManyFiles(t *testing.T) {
	files := map[string]string{}
	for i := range maxFiles + 2 {
		files[fmt.Sprintf("%05d.md", i)] = "x"
	}
	read := 0
	skipped, err := readFolder(folderOf(t, files), func(string, []section) { read++ })
	require.NoError(t, err)
	assert.Equal(t, maxFiles, read)
	require.Len(t, skipped, 1)
	assert.ErrorContains(t, skipped[0], "05000.md: this file and those after it are past the limit of 5000 files")
}

func TestBadSettings(t *testing.T) {
	_, _, err := Open("testdata/none", "")
	assert.EqualError(t, err, "the folder of pages testdata/none: no such file or directory")
	_, _, err = Open("testdata/site", "docs.example.edu")
	assert.ErrorContains(t, err, `"docs.example.edu" is not a URL`)
}

func TestSplittingLosesNothing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{" ", "\n", "\n\n", ". ", "é", "\x1b", "word", strings.Repeat("長", 400)}), 0, 60).Draw(t, "parts")
		body := sanitize(strings.Join(parts, ""))
		pieces := split(body)
		for _, piece := range pieces {
			assertFit(t, Passage{Text: piece})
		}
		squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
		assert.Equal(t, squeeze(body), squeeze(strings.Join(pieces, "")))
	})
}

func FuzzPage(f *testing.F) {
	for _, seed := range []string{"# a\n```\nb", "---\ntitle: x\n---\n<!--", "<h1><a href=http://x><h2>a</h2></a><pre>\x1b", "\xff\xfea\x00", "a\n===\n\xe9"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		for _, name := range []string{"a.md", "a.html"} {
			sections, _ := parsePage(name, raw)
			var index Index
			index.add(fromSite, name, "", sections)
			for _, p := range sitePassages(&index) {
				assertFit(t, p)
				assert.NotEmpty(t, p.Title)
			}
		}
	})
}
