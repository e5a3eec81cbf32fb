// Package demo serves a small WordPress-like site on loopback, with a few faults to find,
// and changes it overnight.
package demo

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"text/template"
	"time"
)

//go:embed site
var files embed.FS

// A Site is the running demo site.
type Site struct {
	// URL is that of the home page.
	URL           string
	server        *http.Server
	isSecondNight atomic.Bool
}

// Start serves the site on a free port until Close is called.
func Start(ctx context.Context) (*Site, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the demo site: %w", err)
	}
	site := &Site{URL: "http://" + listener.Addr().String() + "/"}
	site.server = &http.Server{Handler: site.handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = site.server.Serve(listener) }() // returns only on Close
	return site, nil
}

// Close stops the site.
func (s *Site) Close() error { return s.server.Close() }

// Changes says what [Site.Change] does.
const Changes = "someone wrote the missing delivery page, and a theme update lost the logo"

// Change makes the site what it is on the second night.
func (s *Site) Change() { s.isSecondNight.Store(true) }

func (s *Site) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/shop/", http.RedirectHandler("/seeds/", http.StatusMovedPermanently))
	mux.Handle("/catalogue/", http.RedirectHandler("/shop/", http.StatusFound))
	mux.HandleFunc("/", s.serveFile)
	return mux
}

type pageData struct {
	Origin, Path  string
	IsSecondNight bool
}

// serveFile serves "/a/b/" from pages/a.b.html within the layout, and "/a/b.css" from static/b.css.
func (s *Site) serveFile(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/delivery/" && !s.isSecondNight.Load() {
		http.NotFound(w, r)
		return
	}
	names := []string{"site/static/" + path.Base(r.URL.Path)}
	if strings.HasSuffix(r.URL.Path, "/") {
		page := strings.ReplaceAll(strings.Trim(r.URL.Path, "/"), "/", ".")
		if page == "" {
			page = "home"
		}
		names = []string{"site/layout.html", "site/pages/" + page + ".html"}
	}
	var body bytes.Buffer
	page, err := template.ParseFS(files, names...)
	if err == nil {
		err = page.Execute(&body, pageData{
			Origin:        "http://" + r.Host,
			Path:          r.URL.EscapedPath(),
			IsSecondNight: s.isSecondNight.Load(),
		})
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Etag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(body.Bytes())))
	http.ServeContent(w, r, path.Base(names[0]), time.Time{}, bytes.NewReader(body.Bytes()))
}
