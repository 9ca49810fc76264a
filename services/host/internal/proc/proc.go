// Package proc runs a program so that neither it nor its children outlive the host, however the host ends.
package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// Exit is how a program ended.
type Exit struct {
	Code int
	// Signal is the name of the signal that ended it, if one did. Code is then -1.
	Signal string
}

func (e Exit) String() string {
	if e.Signal != "" {
		return "was ended by " + e.Signal
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}

// Process is a running program with its descendants.
type Process struct {
	cmd    *exec.Cmd
	group  *group
	output *os.File
	copied chan struct{} // Closed when nobody can write output any more.
	exited chan struct{}
}

var starting sync.RWMutex

// HoldStarts keeps programs from being started until release is called. A child shares the host's sockets between
// its fork and its exec, so a port that was only tried out could still be bound when its game wants it.
func HoldStarts() (release func()) {
	starting.Lock()
	return starting.Unlock
}

// Start runs a program, whose standard output and standard error both go to output.
// The caller must call Stop, also after the program has exited.
func Start(cmd *exec.Cmd, output io.Writer) (*Process, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	cmd.Stdout, cmd.Stderr = w, w
	p := &Process{cmd: cmd, output: r, copied: make(chan struct{}), exited: make(chan struct{})}

	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so that thread is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		starting.RLock()
		p.group, err = startGroup(cmd)
		starting.RUnlock()
		started <- err
		if err == nil {
			_ = cmd.Wait() // ProcessState has the outcome.
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		r.Close()
		return nil, err
	}
	go func() {
		defer close(p.copied)
		_, _ = io.CopyBuffer(output, struct{ io.Reader }{r}, make([]byte, 4<<10))
	}()
	return p, nil
}

// PID returns the program's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited is closed when the program itself has ended. Its children may live on until Stop.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Stop asks the program and its children to end, and kills those that are left when force is closed.
// If the program has already ended, its children are killed at once, as in a container.
func (p *Process) Stop(force <-chan struct{}) Exit {
	select {
	case <-p.exited:
	default:
		p.group.terminate()
		// A wrapper script dies at once, while the game that it started still needs its time.
		for _, done := range []<-chan struct{}{p.exited, p.group.empty, p.copied} {
			select {
			case <-done:
			case <-force:
			}
		}
	}
	p.group.kill()
	_ = p.cmd.Process.Kill() // In case it left its group.
	<-p.exited
	select {
	case <-p.copied:
	case <-time.After(2 * time.Second): // A daemon that left the group still holds the pipe.
	}
	p.output.Close()
	return exitOf(p.cmd.ProcessState)
}
