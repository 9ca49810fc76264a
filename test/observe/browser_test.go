//go:build browser

package observe

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/sync/errgroup"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/test/harness"
)

// page is a tab of headless Chromium. A script's error, or anything that the content policy blocks, fails the test.
type page struct {
	t   *testing.T
	ctx context.Context
}

func openPage(t *testing.T, url string) *page {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("lang", "en-US"), chromedp.WindowSize(1400, 900), chromedp.WSURLReadTimeout(fleettest.Patience))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	console, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range console {
			// The tests stop the dashboard, and ask for what does not exist.
			if err == nil && !strings.HasPrefix(message.Text, "Failed to load resource") && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				t.Errorf("the browser's console says: %s", message.Text)
			}
		}
	}()
	p := &page{t, ctx}
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		<-done
	})
	p.do(chromedp.Navigate(url))
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, fleettest.Patience)
	defer cancel()
	fleettest.Check(p.t, chromedp.Do(ctx, steps...))
}

func (p *page) eval(script string) string {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+script+")"))
	fleettest.Check(p.t, err)
	return result
}

func (p *page) await(script, want string) {
	p.t.Helper()
	fleettest.Await(p.t, script, func() string {
		time.Sleep(50 * time.Millisecond) // Asking without a pause would starve the page.
		return p.eval(script)
	}, want)
}

// texts is a script for the text of each element that matches, joined by commas.
func texts(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => e.textContent)", selector)
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// photograph saves a screenshot for a person to look at, if FLEETBUS_SCREENSHOTS names a folder.
func (p *page) photograph(name string) {
	if dir := os.Getenv("FLEETBUS_SCREENSHOTS"); dir != "" {
		image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		fleettest.Check(p.t, err)
		fleettest.Check(p.t, os.WriteFile(filepath.Join(dir, name+".png"), image, 0o644))
	}
}

// faintText lists visible text whose contrast with what is behind it is below WCAG's 4.5.
const faintText = `(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
  const luminance = (...layers) => {
    for (const colour of ['white', ...layers]) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => (v /= 255) <= .04045 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const behind = (e) => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  return [...document.querySelectorAll('body *')].filter((e) => {
    if (!e.checkVisibility() || ![...e.childNodes].some((n) => n.data?.trim())) return false;
    const ratio = luminance(getComputedStyle(e).color) / luminance(...behind(e));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((e) => e.textContent);
})()`

func TestBrowserFollowsAServersLife(t *testing.T) {
	dev, ctx := harness.StartDev(t, "--empty", "--quiet"), t.Context()
	p := openPage(t, "http://"+dev.Dashboard)
	p.await(texts("#fleets"), "No fleets yet. Make one with fleetbus apply -f fleet.yaml")
	p.photograph("empty")
	fleet := fleettest.Fleet("arena", 3, fleettest.RunsElsewhere)
	fleettest.Check(t, dev.Events.Apply(ctx, fleet.DeepCopy()))
	name := allocate(t, dev.Client, "arena").GameServerName
	p.await(texts(".figures dd"), "1,2,3")
	p.await(texts(".tile strong"), "1,2,0,0,1")
	p.await(texts("#feed li:has(.allocated) a"), name)
	p.await(`document.querySelector('.plot .area.allocated').getBBox().height > 0`, "true")

	// A match on the old template holds the rollout open.
	fleet.Spec.Template.Spec.Template.Spec.Containers[0].Image = "game:2"
	fleettest.Check(t, dev.Events.Apply(ctx, fleet))
	p.await(texts(".rollout"), "Rollout 2 of 3 on the new template")
	dev.Apply(strings.Replace(gameFleet(t, "broken", 1), fleettest.Binary(t, "fleetbus"), "/no/such/program", 1))
	p.await(texts(".card:first-child :is(h3, .condition b)"), "broken,ReplicaFailure")

	const markup = `<img src=x onerror="document.title='taken'"><script>document.title='taken'</script>`
	server := dev.Events.Server("", name)
	_, err := server.Patch(ctx, events.Patch{Annotations: map[string]*string{"aaa": new(markup)}})
	fleettest.Check(t, err)
	p.click(`#states a[href*="Allocated"]`)
	p.await(texts("tbody th"), name)
	p.do(chromedp.Focus(chromedp.CSS("tbody a")))
	// Updates must not take the keyboard's place away.
	p.await(`(window.first ??= `+texts("tbody .figure")+`[0]) !== `+texts("tbody .figure")+`[0]`, "true")
	// Only the key's way down. Its character, sent apart, could arrive late and press the dialog's Close button.
	_, err = chromedp.Call(p.ctx, input.DispatchKeyEvent, *kb.Encode('\r')[0])
	fleettest.Check(t, err)
	p.await(texts("dialog[open] h2"), name)
	p.await(texts("dialog .pairs:last-child dd:first-of-type"), markup)

	_, err = server.Unhealthy(ctx, events.EndRequest{Reason: "Tested", Message: markup})
	fleettest.Check(t, err)
	const life = "created,ready,allocated,updated,unhealthy,shutdown,deleted"
	p.await(texts(".timeline b"), life)
	p.do(chromedp.Reload())
	p.await(texts(".timeline b"), life)
	p.await(texts("dialog .lead .badge"), "Deleted")
	p.await(`[document.title, document.images.length, document.scripts.length]`, "fleetbus,1,1")
	p.photograph("timeline")

	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		fleettest.Check(t, err)
		p.await(faintText, "")
		backgrounds[p.eval(`getComputedStyle(document.body).backgroundColor`)] = true
	}
	if len(backgrounds) != 2 {
		t.Error("light and dark look the same")
	}
	p.do(chromedp.KeyEvent(kb.Escape))
	p.await(`[document.querySelector('dialog').open, location.hash]`, "false,#state=Allocated")
	p.photograph("dark")
	p.do(chromedp.EmulateViewport(380, 800))
	p.await(`document.documentElement.scrollWidth <= 380`, "true")
	p.photograph("narrow")
	p.await(`performance.getEntriesByType('resource').filter((r) => !r.name.startsWith(location.origin)).length`, "0")

	dev.Stop()
	p.await(texts("#status"), "Out of date")
}

// It uses the separate command, as one would for a cluster.
func TestBrowserStaysSmallWithTenThousandServers(t *testing.T) {
	dev := harness.StartDev(t, "--empty", "--quiet")
	var seeding errgroup.Group
	seeding.SetLimit(32)
	for i := range 10_000 {
		seeding.Go(func() error {
			gs := fleettest.GameServer(fmt.Sprintf("s%05d", i), fleettest.Elsewhere)
			gs.Status.State = agonesv1.GameServerStateReady
			return dev.Events.Apply(fleettest.Context(t), gs, events.WithID(""))
		})
	}
	fleettest.Check(t, seeding.Wait())
	address := fmt.Sprint("127.0.0.1:", fleettest.FreePort(t))
	fleettest.Start(t, "fleetbus", nil, "dashboard", "--nats-url", dev.NATSURL, "--address", address).AwaitOutput("http://" + address)

	p := openPage(t, "http://"+address)
	p.await(texts("#pager span"), "1–25 of 10,000")
	p.click("#pager a:last-child")
	p.await(texts("tbody tr:first-child th"), "s00025")
	p.await(`document.querySelectorAll('*').length < 1500`, "true")
	p.await(`performance.getEntriesByType('resource').every((r) => r.decodedBodySize < 50000)`, "true")
	p.photograph("crowded")
	p.do(chromedp.SendKeys(chromedp.ID("search"), "s09876"))
	p.await(texts("tbody th"), "s09876")
	_, err := dev.Events.Server("", "s09876").Allocate(t.Context())
	fleettest.Check(t, err)
	p.await(texts("tbody .badge"), "Allocated")
}
