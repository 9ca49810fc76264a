package sdklocal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/fleetbus/fleetbus/internal/bus/retry"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// pollInterval is for polling, which unlike file notifications works across editors' renames and container mounts.
const pollInterval = 100 * time.Millisecond

// File is a GameServer manifest on disk.
type File struct {
	Path string
	seen os.FileInfo
}

// Load reads the GameServer. No defaults are applied: what the game sees is what the file says.
func (f *File) Load() (*agonesv1.GameServer, error) {
	info, err := os.Stat(f.Path)
	if err != nil {
		return nil, err
	}
	f.seen = info
	content, err := os.ReadFile(f.Path)
	if err != nil {
		return nil, err
	}
	gs := &agonesv1.GameServer{}
	if len(bytes.TrimSpace(content)) == 0 {
		err = errors.New("the file is empty")
	} else if err = yaml.Unmarshal(content, gs); err == nil && gs.Kind != "" && gs.Kind != "GameServer" {
		err = fmt.Errorf("it holds a %s, not a GameServer", gs.Kind)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return gs, nil
}

// Follow serves the file again each time it is written, until ctx ends. A bad version leaves the state as it is.
func (b *Backend) Follow(ctx context.Context, f *File) {
	for retry.Sleep(ctx, pollInterval) {
		info, err := os.Stat(f.Path)
		if err != nil || info.Size() == 0 || info.Size() == f.seen.Size() && info.ModTime().Equal(f.seen.ModTime()) && os.SameFile(info, f.seen) {
			continue // Absent or empty while an editor saves it, or unchanged.
		}
		gs, err := f.Load()
		if err != nil {
			b.log.Error("the file was not reloaded", "error", err)
			continue
		}
		b.log.Info("reloaded", "file", f.Path, "state", gs.Status.State)
		b.Replace(gs)
	}
}
