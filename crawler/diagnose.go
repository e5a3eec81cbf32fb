package crawler

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/politely/politely/storage"
)

func (x *exchange) fail(err error, timeout time.Duration) {
	x.answer.Links, x.answer.Page.Outcome = nil, storage.Failed
	x.answer.Page.Reason, x.answer.Page.Detail = x.diagnose(err, timeout)
}

// diagnose names the kind of a failure, and its cause in words that are the same from run to run.
func (x *exchange) diagnose(err error, timeout time.Duration) (storage.Reason, string) {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "proxyconnect" {
		return storage.ReasonConnection, "proxy: " + plainly(operation.Err)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		if dns.IsNotFound {
			return storage.ReasonNoSuchHost, dns.Name
		}
		return storage.ReasonDNS, dns.Err
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return storage.ReasonCertificate, strings.TrimPrefix(certificate.Err.Error(), "x509: ")
	}
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errPrivateAddress) || errors.Is(err, errTunnelDenied):
		return storage.ReasonPrivateAddress, plainly(err)
	case x.replayed.Load():
		return storage.ReasonConnection, errReplay.Error()
	case isNetwork && network.Timeout():
		return storage.ReasonTimeout, fmt.Sprintf("no complete answer in %s", timeout)
	case x.answer.Page.Status != 0:
		return storage.ReasonBrokenBody, plainly(err)
	case strings.Contains(err.Error(), "tls: "): // crypto/tls has no one type for its errors
		return storage.ReasonTLS, plainly(err)
	default:
		return storage.ReasonConnection, plainly(err)
	}
}

func plainly(err error) string {
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		err = operation.Err // without the local port
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the answer broke off"
	}
	return fmt.Sprintf("%.300s", err)
}
