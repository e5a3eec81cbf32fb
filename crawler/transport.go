package crawler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/politely/politely/frontier"
)

const (
	maxHeaderSize      = 256 << 10
	maxIdleConnections = 512 // leaves room under a limit of 1,024 open files
)

var errReplay = errors.New("the server dropped the request")

// An exchange is one request and its response. It reaches the transport in the request's context.
type exchange struct {
	permit *frontier.Permit
	abort  context.CancelFunc
	answer frontier.Answer

	trusted bool     // the host may have a private address
	proxy   *url.URL // nil for none

	contentType string
	body        *bytes.Buffer // of an HTML page, until release

	// net/http sets these from its own goroutines.
	connected, replayed atomic.Bool
	sentAt              atomic.Pointer[time.Time]
}

type exchangeKey struct{}

// attachTo returns the context for the exchange's request.
func (x *exchange) attachTo(ctx context.Context) context.Context {
	trace := &httptrace.ClientTrace{GotConn: x.gotConnection, WroteRequest: x.wroteRequest}
	return context.WithValue(httptrace.WithClientTrace(ctx, trace), exchangeKey{}, x)
}

func exchangeOf(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

// transport is the only way to the network. It refuses a request that has no
// permit and never sleeps. It also reads the body, since colly would gunzip it
// without a limit, by the URL's name, and transcode it by the header alone.
type transport struct {
	network  *http.Transport
	foreign  http.RoundTripper // the caller's, which replaces network; may be nil
	dialer   *dialer
	proxyFor func(*url.URL) (*url.URL, error)
}

// newTransport lets the hosts of the trusted starts have private addresses.
func newTransport(config *Config, trusted []start) *transport {
	dialer := newDialer(config, trusted)
	return &transport{foreign: config.Transport, dialer: dialer, proxyFor: httpproxy.FromEnvironment().ProxyFunc(), network: &http.Transport{
		Proxy:                  proxyForAttempt,
		DialContext:            dialer.dial,
		TLSClientConfig:        dialer.tls.Clone(),
		TLSHandshakeTimeout:    config.Timeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           max(maxIdleConnections, config.PerHost),
		MaxIdleConnsPerHost:    config.PerHost,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: maxHeaderSize,
		ReadBufferSize:         16 << 10,
	}}
}

// send spends the exchange's permit on a request.
func (t *transport) send(x *exchange, request *http.Request) (response *http.Response, err error) {
	onTheWire := request.URL.Scheme + "://" + request.URL.Host + request.URL.RequestURI()
	if err := x.permit.Use(cmp.Or(request.Method, http.MethodGet), onTheWire); err != nil {
		return nil, err
	}
	if x.trusted = t.dialer.trusts(onTheWire); t.foreign != nil {
		return t.sendThrough(x, request)
	}
	if x.proxy, err = t.proxyFor(request.URL); err != nil {
		return nil, proxyError(err)
	}
	response, err = t.network.RoundTrip(request)
	if err == nil && x.proxy != nil && response.StatusCode == http.StatusProxyAuthRequired {
		_ = response.Body.Close()
		return nil, errProxyLogin // as the site's answer, it would mean that there is no robots.txt
	}
	return response, err
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	x := exchangeOf(request.Context())
	if x == nil {
		return nil, frontier.ErrNoPermit
	}
	response, err := t.send(x, request)
	if err != nil {
		return nil, err
	}
	x.describe(response)
	err = x.consume(response)
	_ = response.Body.Close() // what mattered has been read
	if err != nil {
		return nil, err
	}
	// Without a Location, http.Client follows nothing: each hop is a task of its own.
	response.Header.Del("Location")
	response.Body, response.Uncompressed = http.NoBody, true
	return response, nil
}

// When a connection dies, net/http sends a GET again at once, outside any pace.
// For HTTP/1 it asks for the proxy before each attempt, so that is where a
// second one is stopped. The frontier then retries in its own time.
func proxyForAttempt(request *http.Request) (*url.URL, error) {
	switch x := exchangeOf(request.Context()); {
	case x.connected.Load():
		return nil, errReplay
	case x.trusted:
		return x.proxy, nil
	default: // the dialer tunnels
		return nil, nil
	}
}

// gotConnection stops HTTP/2's second attempt, which checks for cancellation before it writes.
func (x *exchange) gotConnection(httptrace.GotConnInfo) { x.stopReplay(x.connected.Swap(true)) }

func (x *exchange) stopReplay(isReplay bool) {
	if isReplay {
		x.replayed.Store(true)
		x.abort()
	}
}

func (x *exchange) wroteRequest(httptrace.WroteRequestInfo) {
	x.sentAt.Store(new(time.Now()))
	x.permit.Sent()
}
