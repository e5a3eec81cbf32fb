//go:build linux

package main

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

const (
	certificateFile = "certificate.pem"
	nginxConfig     = `daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
  types { text/html html; text/plain txt; text/css css; }
  log_format brief '$bytes_sent $request_method $status $sent_http_content_type $request_uri';
  access_log access.log brief;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  ssl_certificate certificate.pem; ssl_certificate_key certificate.pem;
  sendfile on; keepalive_requests 1000000;
  server { root "%s"; listen %s %s; location /p/ { default_type text/html; } location /pages/ { if ($request_uri ~ "[?]") { return 404; } } }
}`
)

// A delivery is how nginx sends the pages.
type delivery struct{ name, scheme, directives string }

var (
	plain     = delivery{"plain", "http", ""}
	gzipped   = delivery{"gzip", "http", "; gzip_static on"}
	encrypted = delivery{"TLS", "https", "ssl"}
)

// serve starts nginx on a folder. It runs until stop is called.
func (b *bench) serve(ctx context.Context, root string, how delivery) (origin string, stop func(), err error) {
	address, err := freeAddress(ctx)
	if err != nil {
		return "", nil, err
	}
	config := fmt.Appendf(nil, nginxConfig, root, address, how.directives)
	if err := errors.Join(b.writeCertificate(), os.WriteFile(b.path("nginx.conf"), config, 0o600)); err != nil {
		return "", nil, err
	}
	nginx := exec.CommandContext(ctx, "nginx", "-p", b.folder, "-c", "nginx.conf")
	nginx.Stderr = os.Stderr
	if err := nginx.Start(); err != nil {
		return "", nil, errors.New("nginx is not on the PATH")
	}
	stop = func() {
		_ = nginx.Process.Kill()
		_ = nginx.Wait()
	}
	if err := awaitListener(ctx, address); err != nil {
		stop()
		return "", nil, err
	}
	return how.scheme + "://" + address, stop, nil
}

// serveSite writes the site to disk, unless it is there already.
func (b *bench) serveSite(ctx context.Context, site staticSite, how delivery) (origin string, stop func(), err error) {
	root := b.path(site.name)
	if _, err := os.Stat(root); err != nil {
		if err := site.write(root); err != nil {
			return "", nil, err
		}
	}
	return b.serve(ctx, root, how)
}

// writeCertificate borrows httptest's, which is for 127.0.0.1.
func (b *bench) writeCertificate() error {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		return err
	}
	text := slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	)
	return os.WriteFile(b.path(certificateFile), text, 0o600)
}

// takeServed returns the HTML pages in nginx's log, sorted, and all bytes sent. It empties the log.
func (b *bench) takeServed() (_ []string, sent int, _ error) {
	log, err := os.ReadFile(b.path("access.log"))
	pages := map[string]bool{}
	for line := range strings.Lines(string(log)) {
		size, request, _ := strings.Cut(strings.TrimSpace(line), " ")
		if target, ok := strings.CutPrefix(request, "GET 200 text/html "); ok {
			pages[target] = true
		}
		n, _ := strconv.Atoi(size) // nginx wrote it
		sent += n
	}
	return slices.Sorted(maps.Keys(pages)), sent, errors.Join(err, os.Truncate(b.path("access.log"), 0))
}
