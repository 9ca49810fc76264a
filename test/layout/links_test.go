package layout

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`(?m)(?:\]\(|^\[[^\]]+\]: +)([^)\s]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*\S)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

	// Folders of other people's files, or of built ones.
	notOurs = []string{".git", ".terraform", "bin", "dist", "node_modules"}
)

// anchors names a page's headings as GitHub does.
func anchors(page []byte) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllSubmatch(fencedCode.ReplaceAll(page, nil), -1) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(match[1])), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprint(name, "-", seen[name]-1)
		}
		names = append(names, name)
	}
	return names
}

func leadsSomewhere(files fs.FS, from, target string) bool {
	address, err := url.Parse(target)
	if err != nil || address.IsAbs() {
		return err == nil
	}
	to := from
	if address.Path != "" {
		to = path.Join(path.Dir(from), address.Path)
	}
	if address.Fragment == "" || path.Ext(to) != ".md" {
		_, err := fs.Stat(files, to)
		return err == nil
	}
	page, err := fs.ReadFile(files, to)
	return err == nil && slices.Contains(anchors(page), address.Fragment)
}

func brokenLinks(t *testing.T, files fs.FS) (broken []string) {
	t.Helper()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(notOurs, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".md" {
			return err
		}
		page, err := fs.ReadFile(files, name)
		for _, match := range link.FindAllSubmatch(inlineCode.ReplaceAll(fencedCode.ReplaceAll(page, nil), nil), -1) {
			if target := string(match[1]); !leadsSomewhere(files, name, target) {
				broken = append(broken, name+": "+target)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return broken
}

func TestMarkdownLinksLeadSomewhere(t *testing.T) {
	for _, broken := range brokenLinks(t, os.DirFS(root)) {
		t.Error("broken link in", broken)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	got := brokenLinks(t, fstest.MapFS{
		"docs/a.md": {Data: []byte("# Waiting: `waitSeconds`\n## Twice\n## Twice\n```sh\n# comment\n[code](no.md)\n```\n" +
			"[own](#twice-1) [up](../b.md) [own](#twice-2)\n")},
		"b.md": {Data: []byte("[ok](docs/a.md#waiting-waitseconds) [folder](docs) [web](https://example.com/x#y) `[code](no.md)`\n" +
			"[fenced](docs/a.md#comment) ![image](gone.png)\n\n[reference]: gone.md\n")},
	})
	want := []string{"b.md: docs/a.md#comment", "b.md: gone.png", "b.md: gone.md", "docs/a.md: #twice-2"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
