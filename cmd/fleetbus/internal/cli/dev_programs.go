package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/cmd/fleetbus/internal/manifest"
	"github.com/fleetbus/fleetbus/internal/model/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// putSelfOnPath makes "fleetbus" mean this program for the games. So a stored fleet need not hold the executable's
// path, which under go run is new each time.
func putSelfOnPath(scratch string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	name := "fleetbus"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	dir := filepath.Join(scratch, "bin")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.Symlink(self, filepath.Join(dir, name))); err != nil {
		dir = filepath.Dir(self) // Windows allows links only with a privilege.
	}
	return os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// selfCommand is how the user runs this program.
func selfCommand() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./cmd/fleetbus"
	}
	return os.Args[0]
}

// checkPrograms finds games that could never start. Whatever depends on a shell or on variables is left to the host.
func checkPrograms(run string, docs []manifest.Document) error {
	var errs []error
	if words := strings.Fields(run); len(words) > 0 && words[0] != "exec" &&
		!strings.ContainsAny(run, "|&;\n") && !strings.ContainsAny(words[0], "\"'`$=~*?\\(<>") {
		if err := findProgram(words[0]); err != nil {
			errs = append(errs, fmt.Errorf("--run: %w", err))
		}
	}
	for _, doc := range docs {
		var err error
		switch container := localGame(doc.Object); {
		case container == nil:
		case len(container.Command) == 0 && run == "":
			err = fmt.Errorf("the container %q names only an image, and one machine runs programs: give it a command, or use --run, as in --run 'fleetbus demo-game'", container.Name)
		case len(container.Command) > 0 && container.WorkingDir == "" && !strings.Contains(container.Command[0], "$"):
			err = findProgram(container.Command[0])
		}
		if err != nil {
			errs = append(errs, at(doc, err))
		}
	}
	return errors.Join(errs...)
}

func findProgram(name string) error {
	_, err := exec.LookPath(name)
	if missing, ok := errors.AsType[*exec.Error](err); ok {
		if _, here := exec.LookPath("./" + name); here == nil {
			return fmt.Errorf("the program %q is not in $PATH; write ./%s for the one in this folder", name, name)
		}
		return fmt.Errorf("cannot run the program %q: %w", name, missing.Err)
	}
	return err
}

// localGame returns the container that this machine would run for an object, if any.
func localGame(object resource.Object) *corev1.Container {
	var template agonesv1.GameServerTemplateSpec
	switch o := object.(type) {
	case *agonesv1.GameServer:
		template = agonesv1.GameServerTemplateSpec{ObjectMeta: o.ObjectMeta, Spec: o.Spec}
	case *agonesv1.GameServerSet:
		template = o.Spec.Template
	case *agonesv1.Fleet:
		template = o.Spec.Template
	}
	if metav1.HasAnnotation(template.ObjectMeta, agonesv1.DevAddressAnnotation) {
		return nil
	}
	return gameContainer(&template.Spec)
}

func gameContainer(spec *agonesv1.GameServerSpec) *corev1.Container {
	if spec.Template == nil {
		return nil
	}
	containers := spec.Template.Spec.Containers
	for i := range containers {
		if len(containers) == 1 || containers[i].Name == spec.Container {
			return &containers[i]
		}
	}
	return nil
}
