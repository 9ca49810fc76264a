package dashboard

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
)

//go:embed web
var web embed.FS

// With Trusted Types required and no policy allowed, the browser refuses to turn any string into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes stands in for the system's table, which on Windows can call a script plain text.
var contentTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

func (d *dashboard) handler() http.Handler {
	pages, _ := fs.Sub(web, "web")
	files := http.FileServerFS(pages)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/view", d.serveScreen)
	mux.HandleFunc("GET /api/servers/{namespace}/{name}", d.serveServer)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		if kind := contentTypes[path.Ext(r.URL.Path)]; kind != "" {
			w.Header().Set("Content-Type", kind)
		}
		files.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		site := r.Header.Get("Sec-Fetch-Site")
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case !d.answersTo(host):
			http.Error(w, fmt.Sprintf("the dashboard does not answer to the name %q; use its IP address or localhost, or start it with --allow-host", host), http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/api/") && (site == "cross-site" || site == "same-site"):
			http.Error(w, "only the dashboard's own page may ask for this", http.StatusForbidden)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// answersTo stops DNS rebinding, in which a web site points its own name at this address to read the replies.
func (d *dashboard) answersTo(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	is := func(name string) bool { return strings.EqualFold(strings.TrimSuffix(host, "."), name) }
	return is("localhost") || slices.ContainsFunc(d.Hosts, is)
}

// screen is all that the page shows but a server's details.
type screen struct {
	Now       time.Time `json:"now"`
	Namespace string    `json:"namespace"`
	// Problem says why the rest may be out of date.
	Problem string     `json:"problem"`
	Fleets  fleetPage  `json:"fleets"`
	Servers serverPage `json:"servers"`
	Feed    []feedLine `json:"feed"`
}

func (d *dashboard) serveScreen(w http.ResponseWriter, r *http.Request) {
	q, err := parseQuery(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	d.noteRequest()
	live := cmp.Or(d.live.Load(), newLiveView())
	v := screen{Now: time.Now(), Namespace: d.Namespace, Feed: live.latest(q.fleet)}
	var fleetsErr, serversErr error
	v.Fleets, fleetsErr = d.fleets.page(q, live.autoscalersByFleet(), v.Now)
	v.Servers, serversErr = live.page(q)
	if !d.Conn.IsConnected() {
		v.Problem = "The bus is out of reach. This is the last that was known."
	} else if err := cmp.Or(fleetsErr, serversErr); err != nil {
		v.Problem = "This may be out of date: " + err.Error()
	}
	writeJSON(w, v)
}

func (d *dashboard) serveServer(w http.ResponseWriter, r *http.Request) {
	namespace, name := r.PathValue("namespace"), r.PathValue("name")
	switch {
	case len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0:
		http.Error(w, fmt.Sprintf("%q is not the namespace and name of a server", keyOf(namespace, name)), http.StatusBadRequest)
		return
	case d.Namespace != "" && namespace != d.Namespace:
		http.Error(w, "this dashboard shows only the namespace "+d.Namespace, http.StatusNotFound)
		return
	}
	switch detail, err := d.describe(r.Context(), namespace, name); {
	case apierrors.IsNotFound(err):
		http.Error(w, "there is no server "+keyOf(namespace, name)+", and history holds none", http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadGateway)
	default:
		writeJSON(w, detail)
	}
}

func writeJSON[T any](w http.ResponseWriter, reply T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // It fails only if the browser has gone.
}
