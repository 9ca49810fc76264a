//go:build unix && !linux

package proc

import "syscall"

// dieWithParent has no counterpart here; the guard alone ends the game.
func dieWithParent(*syscall.SysProcAttr) {}
