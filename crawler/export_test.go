package crawler

import (
	"context"
	"net"
	"net/http"
)

// IsPublic lets tests check addresses without dialling them.
var IsPublic = isPublic

// Route stands in for DNS and default ports: it sends each "host:port" to a loopback server.
func (c *Crawler) Route(routes map[string]string) {
	c.transport.network.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if routes[address] == "" {
			return nil, &net.DNSError{Name: address, IsNotFound: true}
		}
		return new(net.Dialer).DialContext(ctx, network, routes[address])
	}
}

// Transport returns the transport under colly.
func (c *Crawler) Transport() http.RoundTripper { return c.transport }
