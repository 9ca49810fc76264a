// Package harness runs fleetbus's real programs for black-box tests.
package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/fleettest"
)

// Root is the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

var builds sync.Map

// Binary builds a program of cmd/ and returns its path. Builds are kept in bin/test, so an unchanged one is not linked
// again. With FLEETBUS_TEST_BIN set, programs are taken from that folder as they are.
func Binary(t testing.TB, name string) string {
	t.Helper()
	if dir := os.Getenv("FLEETBUS_TEST_BIN"); dir != "" {
		return filepath.Join(dir, name)
	}
	path := filepath.Join(Root(), "bin", "test", name)
	build, _ := builds.LoadOrStore(name, sync.OnceValue(func() error {
		cmd := exec.Command("go", "build", "-o", path, "./cmd/"+name)
		cmd.Dir = Root()
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("build %s: %w\n%s", name, err, out)
		}
		return nil
	}))
	if err := build.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return path
}

// Process is a running program. It is stopped when the test ends, and its output is shown if the test failed.
type Process struct {
	t    testing.TB
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// Start runs a program of cmd/ with more environment variables, given as NAME=value.
func Start(t testing.TB, name string, env []string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, cmd: exec.Command(Binary(t, name), args...), done: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), env...)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = p, p, time.Second
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.done)
	}()
	t.Cleanup(func() {
		p.Stop()
		if output := p.Output(); t.Failed() {
			t.Logf("%s printed:\n%s", name, output[max(len(output)-8000, 0):])
		}
	})
	return p
}

func (p *Process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

// Output is all that the program has printed.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// PID is the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited reports whether the program has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// AwaitOutput waits until the program has printed text.
func (p *Process) AwaitOutput(text string) {
	p.t.Helper()
	fleettest.Eventually(p.t, "the output "+text, func() bool { return p.Exited() || strings.Contains(p.Output(), text) })
	if !strings.Contains(p.Output(), text) {
		p.t.Fatalf("the program ended without printing %q", text)
	}
}

// Signal sends a signal, unless the program has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Wait returns the exit code, or -1 after a signal.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(fleettest.Patience):
		p.t.Errorf("%s did not end", p.cmd.Path)
		p.Kill()
	}
	return p.cmd.ProcessState.ExitCode()
}

// Stop is Ctrl-C. It returns the exit code.
func (p *Process) Stop() int {
	p.t.Helper()
	p.Signal(os.Interrupt)
	p.Signal(syscall.SIGCONT)
	return p.Wait()
}

// Kill is SIGKILL.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.done
}
