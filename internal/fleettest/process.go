package fleettest

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a running program. It is stopped when the test ends. A data race in it fails the test, and a test that
// has failed logs the end of its output.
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
	Check(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.done)
	}()
	t.Cleanup(func() {
		p.Stop()
		output := p.Output()
		if _, report, raced := strings.Cut(output, "WARNING: DATA RACE"); raced {
			t.Errorf("%s has a data race:%.8000s", name, report)
		}
		if t.Failed() {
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
	Eventually(p.t, "the output "+text, func() bool { return p.Exited() || strings.Contains(p.Output(), text) })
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
	case <-time.After(Patience):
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
