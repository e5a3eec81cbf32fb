package scheduler

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/politely/politely/internal/weburl"
)

// A host with more addresses than this is a large site's, and the rest are not counted.
const maxAddresses = 4

// twinKey is the same for a name and its "www." twin.
func twinKey(name string) string { return strings.TrimPrefix(name, "www.") }

// locate looks the host up before its first request, as names that are one server must share a pace.
func (h *Host) locate(ctx context.Context) {
	s, lookUp := h.client.scheduler, h.client.config.LookUp
	s.lock()
	located := h.located
	s.unlock()
	if located {
		return
	}
	var addresses []netip.Addr
	literal, err := netip.ParseAddr(strings.Trim(h.name, "[]"))
	if err == nil {
		addresses = []netip.Addr{literal}
	} else if lookUp != nil {
		addresses = lookUp(ctx, h.name)
	}
	for i := range addresses {
		addresses[i] = addresses[i].Unmap()
	}
	slices.SortFunc(addresses, netip.Addr.Compare)
	addresses = slices.Compact(addresses)
	domain := ""
	if !literal.IsValid() {
		domain = weburl.RegistrableDomain(h.name)
	}

	now := s.lock()
	defer s.unlock()
	if !h.located && ctx.Err() == nil {
		h.located = true
		h.joinServer(domain, addresses[:min(len(addresses), maxAddresses)], now)
	}
}

// joinServer adds the limits of the host's addresses, and the pace of its domain on
// each. If no address is known, as behind a proxy, the whole domain counts as one server.
func (h *Host) joinServer(domain string, addresses []netip.Addr, now time.Time) {
	s := h.client.scheduler
	if h.isAuto && len(addresses) > 0 {
		h.joinAutoPace(addressName(addresses[0]), now)
	} else if h.isAuto {
		h.joinAutoPace("server of "+cmp.Or(domain, twinKey(h.name)), now)
	}
	for _, ip := range addresses {
		if !h.isAuto {
			a := s.addressOf(ip, now)
			a.join(h)
			h.addresses = append(h.addresses, a)
		}
		if domain != "" {
			h.joinPace(domain+" on "+ip.String(), now)
		}
	}
	if domain != "" && len(addresses) == 0 {
		h.joinPace(domain+" anywhere", now)
	}
	h.listLimits()
}

func (h *Host) joinPace(name string, now time.Time) {
	pace := h.client.scheduler.paceOf(name, now)
	h.paces = append(h.paces, pace)
	pace.join(h)
	pace.advance(h.client.scheduler, now)
}

// listLimits puts the narrowest first, so that a ticket does not queue for a wide one in vain.
func (h *Host) listLimits() {
	h.limits = nil
	for _, pace := range h.paces {
		h.limits = append(h.limits, pace)
		if !h.isAuto {
			h.limits = append(h.limits, &pace.fixed)
		}
	}
	h.limits = append(h.limits, &h.own)
	for _, address := range h.addresses {
		h.limits = append(h.limits, address)
	}
	if h.auto != nil {
		h.limits = append(h.limits, h.auto)
	}
	h.limits = append(h.limits, h.client.workers)
	for _, ceiling := range h.client.ceilings() {
		h.limits = append(h.limits, ceiling)
	}
}
