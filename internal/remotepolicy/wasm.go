package remotepolicy

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"golang.org/x/sync/semaphore"

	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

const (
	pagesPerMiB = 16
	// However many fleets share a module, its memory is bounded by this many instances.
	instancesPerModule = 4
	// After a failed download, the old copy is used for this many times WasmRefresh before the next try.
	failedRefreshPause = 4
)

type sourceKey struct{ url, caBundle, hash string }

// source is the latest download from one address.
type source struct {
	lock    *semaphore.Weighted // Unlike with a mutex, a caller can stop waiting.
	code    []byte
	digest  string
	refresh time.Time
}

// module is code that is being compiled, or has been. Autoscalers share it by digest.
type module struct {
	compiled chan struct{}
	running  *semaphore.Weighted
	plugin   *extism.CompiledPlugin
	err      error
}

func (c *Client) callWasm(ctx context.Context, policy *autoscalingv1.WasmPolicy, input []byte) ([]byte, error) {
	code, digest, err := c.download(ctx, policy)
	if err != nil {
		return nil, err
	}
	m, done := c.modules.use(digest, func() *module { return compile(code, c.limits) })
	defer done()
	select {
	case <-m.compiled:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if m.err != nil {
		return nil, fmt.Errorf("the module does not compile: %s", firstLine(m.err))
	}
	if err := m.running.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer m.running.Release(1)

	ctx, cancel := context.WithTimeout(ctx, c.limits.WasmTimeout)
	defer cancel()
	output, err := m.call(ctx, policy, input)
	switch {
	case err == nil:
		return output, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("no result within %s", c.limits.WasmTimeout)
	}
	return nil, errors.New(firstLine(err))
}

// download returns a module's code. One with a hash cannot change and is fetched once.
func (c *Client) download(ctx context.Context, policy *autoscalingv1.WasmPolicy) (code []byte, digest string, err error) {
	target, err := locate(policy.From.URL)
	if err != nil {
		return nil, "", err
	}
	key := sourceKey{target.String(), string(policy.From.URL.CABundle), strings.ToLower(policy.Hash)}
	s, done := c.sources.use(key, func() *source { return &source{lock: semaphore.NewWeighted(1)} })
	defer done()
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return nil, "", err
	}
	defer s.lock.Release(1)
	if s.digest != "" && (key.hash != "" || time.Now().Before(s.refresh)) {
		return s.code, s.digest, nil
	}

	code, err = c.fetch(ctx, http.MethodGet, policy.From.URL, nil, maxModuleBytes)
	if err != nil {
		if s.digest == "" {
			return nil, "", fmt.Errorf("fetch the module: %w", err)
		}
		// A file server's outage need not stop a fleet from growing.
		s.refresh = time.Now().Add(failedRefreshPause * c.limits.WasmRefresh)
		return s.code, s.digest, nil
	}
	digest = fmt.Sprintf("%x", sha256.Sum256(code))
	if key.hash != "" && key.hash != digest {
		return nil, "", fmt.Errorf("hash mismatch: the module's SHA-256 is %s, not %s", digest, key.hash)
	}
	s.code, s.digest, s.refresh = code, digest, time.Now().Add(c.limits.WasmRefresh)
	return code, digest, nil
}

// compile works in the background, since the caller that starts it is not its only user.
func compile(code []byte, limits Limits) *module {
	m := &module{compiled: make(chan struct{}), running: semaphore.NewWeighted(instancesPerModule)}
	go func() {
		defer close(m.compiled)
		defer func() {
			if fault := recover(); fault != nil {
				m.err = fmt.Errorf("%v", fault)
			}
		}()
		m.plugin, m.err = extism.NewCompiledPlugin(context.Background(), extism.Manifest{
			Wasm: []extism.Wasm{extism.WasmData{Data: code}},
			// 65,536 pages are all that 32-bit Wasm can address.
			Memory: &extism.ManifestMemory{MaxPages: uint32(min(limits.WasmMemoryMiB*pagesPerMiB, 1<<16)), MaxVarBytes: 1 << 20},
		}, extism.PluginConfig{
			EnableWasi:    true,
			RuntimeConfig: wazero.NewRuntimeConfig().WithCloseOnContextDone(true),
		}, nil)
	}()
	return m
}

// call uses a new instance each time: no state passes between calls or between fleets.
func (m *module) call(ctx context.Context, policy *autoscalingv1.WasmPolicy, input []byte) ([]byte, error) {
	instance, err := m.plugin.Instance(ctx, extism.PluginInstanceConfig{
		ModuleConfig: wazero.NewModuleConfig().WithSysWalltime().WithSysNanotime().WithRandSource(rand.Reader),
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = instance.Close(context.WithoutCancel(ctx)) }()
	instance.Config = policy.Config
	function := cmp.Or(policy.Function, "scale")
	code, output, err := instance.CallWithContext(ctx, function, input)
	switch {
	case err != nil:
		return nil, err
	case code != 0:
		return nil, fmt.Errorf("function %s returned %d", function, code)
	case len(output) > maxReplyBytes:
		return nil, fmt.Errorf("the reply is larger than %d MiB", maxReplyBytes>>20)
	}
	return output, nil
}

func (m *module) close() {
	go func() {
		if <-m.compiled; m.plugin != nil {
			_ = m.plugin.Close(context.Background())
		}
	}()
}

// firstLine leaves out the stack trace that follows a trap, and bounds a module's own text.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Sprintf("%.300s", line)
}
