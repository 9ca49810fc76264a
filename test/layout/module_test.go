package layout

import (
	"os"
	"path"
	"regexp"
	"testing"
)

const root = "../.."

// `go install module@version` refuses a module that has either.
func TestTheRootModuleHasNoReplaceOrExclude(t *testing.T) {
	text, err := os.ReadFile(path.Join(root, "go.mod"))
	if err != nil {
		t.Fatal(err)
	}
	if line := regexp.MustCompile(`(?m)^\s*(replace|exclude)\b.*`).Find(text); line != nil {
		t.Errorf("go.mod has %q", line)
	}
}
