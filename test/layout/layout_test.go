package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	root   = "../.."
	module = "github.com/fleetbus/fleetbus/"
)

var (
	// Every client is built on rest. client-go's helpers, such as its work queue, are not clients.
	kubernetesClients = []string{"k8s.io/client-go/rest", "sigs.k8s.io/controller-runtime"}
	natsClients       = []string{"github.com/nats-io/nats.go", "github.com/nats-io/nats-server"}
	kubernetesHalf    = []string{"services/controller/kube", "services/controller/internal/kube"}
	decisions         = []string{
		"internal/model/fleetplan", "internal/model/lifecycle", "internal/model/ports", "internal/model/scaling", "internal/model/sdkops",
		"services/allocator/internal/choose", "services/controller/internal/kube/mirror",
		"services/controller/internal/kube/podspec", "services/controller/internal/kube/portpool",
		"services/controller/internal/kube/verdict",
	}
)

// graph maps a package to its imports. Ours are named from the repository's root.
type graph map[string][]string

// load reads our files itself, so that it sees those of every platform and the test cache sees an edit.
// Tests are left out: they may put any parts together.
func load(t *testing.T) graph {
	t.Helper()
	list := exec.Command("go", "list", "-deps", "-f", `{{if not .Standard}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...", "./examples/...")
	list.Dir, list.Stderr = root, os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	g := graph{}
	for line := range strings.Lines(string(out)) {
		if names := strings.Fields(line); len(names) > 0 && !strings.HasPrefix(names[0], module) {
			g[names[0]] = names[1:]
		}
	}
	for _, top := range []string{"cmd", "examples", "internal", "pkg", "services"} {
		if err := fs.WalkDir(os.DirFS(root), top, g.addFile); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

func (g graph) addFile(name string, _ fs.DirEntry, err error) error {
	if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
		return err
	}
	file, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.ImportsOnly)
	if err != nil {
		return err
	}
	imports := g[path.Dir(name)]
	for _, spec := range file.Imports {
		imported, err := strconv.Unquote(spec.Path.Value)
		if err != nil {
			return err
		}
		imports = append(imports, strings.TrimPrefix(imported, module))
	}
	g[path.Dir(name)] = imports
	return nil
}

func under(pkg string, trees ...string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return pkg == tree || strings.HasPrefix(pkg, tree+"/") })
}

// packages fails if a tree is empty, so that a rename cannot switch a rule off.
func (g graph) packages(t *testing.T, trees ...string) (found []string) {
	t.Helper()
	for _, tree := range trees {
		before := len(found)
		for pkg := range g {
			if under(pkg, tree) {
				found = append(found, pkg)
			}
		}
		if len(found) == before {
			t.Errorf("there is no package under %s", tree)
		}
	}
	slices.Sort(found)
	return found
}

// forbid reports the shortest chain of imports from each package into one of the trees.
func (g graph) forbid(t *testing.T, packages []string, trees ...string) {
	t.Helper()
	for _, pkg := range packages {
		chains := map[string]string{pkg: pkg}
		for queue := []string{pkg}; len(queue) > 0; queue = queue[1:] {
			if under(queue[0], trees...) {
				t.Error(chains[queue[0]])
				break
			}
			for _, next := range g[queue[0]] {
				if chains[next] == "" {
					chains[next] = chains[queue[0]] + " imports " + next
					queue = append(queue, next)
				}
			}
		}
	}
}

func TestImportRules(t *testing.T) {
	g := load(t)
	t.Run("services never import each other", func(t *testing.T) {
		var services []string
		for _, pkg := range g.packages(t, "services") {
			if path.Dir(pkg) == "services" {
				services = append(services, pkg)
			}
		}
		for i, service := range services {
			g.forbid(t, g.packages(t, service), slices.Concat(services[:i], services[i+1:])...)
		}
	})
	t.Run("decisions import no NATS or Kubernetes client", func(t *testing.T) {
		g.forbid(t, g.packages(t, decisions...), slices.Concat(natsClients, kubernetesClients)...)
	})
	t.Run("public packages link nothing of client-go", func(t *testing.T) {
		g.forbid(t, g.packages(t, "pkg"), "k8s.io/client-go", "sigs.k8s.io/controller-runtime")
	})
	t.Run("the CLI and the sidecar link no Kubernetes client", func(t *testing.T) {
		g.forbid(t, g.packages(t, "cmd/fleetbus", "cmd/fleetbus-sdk"), kubernetesClients...)
	})
	t.Run("the controller's core never imports its Kubernetes half", func(t *testing.T) {
		g.packages(t, kubernetesHalf...)
		core := slices.DeleteFunc(g.packages(t, "services/controller"), func(pkg string) bool { return under(pkg, kubernetesHalf...) })
		g.forbid(t, core, slices.Concat(kubernetesHalf, kubernetesClients)...)
	})
	// The compiler allows more, since the examples' module path lies under the root's.
	t.Run("examples use public packages only", func(t *testing.T) {
		for _, pkg := range g.packages(t, "examples") {
			for _, imported := range g[pkg] {
				if under(imported, "internal", "services", "cmd", "deploy", "test") {
					t.Errorf("%s imports %s", pkg, imported)
				}
			}
		}
	})
}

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
