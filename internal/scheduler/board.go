package scheduler

import (
	"context"
	"time"

	"github.com/politely/politely/internal/paceboard"
)

const (
	// Without a gap, only pauses are shared, and the board is read this often.
	pauseCheckInterval = 250 * time.Millisecond
	// A board that takes longer is done without, so that a frozen process cannot stop all others.
	boardPatience = 5 * time.Second
)

// takesTurns is false for a host that shares only its pauses with other processes. The lock is held.
func (h *Host) takesTurns() bool { return h.isAuto || h.gap() > 0 }

// needsBoard reports whether other processes must agree before a request. The lock is held.
func (h *Host) needsBoard(now time.Time) bool {
	if h.client.scheduler.board == nil || h.onDisk {
		return false
	}
	return h.takesTurns() || now.Sub(h.boardRead) > pauseCheckInterval
}

// boardTurn describes the host's paces as they are now: those of h.paces, and then its addresses or its automatic pace. The lock is held.
func (h *Host) boardTurn(claim uint64, now time.Time) *paceboard.Turn {
	turn := &paceboard.Turn{Process: h.client.scheduler.process, Claim: claim}
	for _, p := range h.paces {
		turn.Paces = append(turn.Paces, paceboard.Pace{
			Key:        p.key,
			Gap:        p.gapFor(h),
			OneAtATime: p.oneAtATimeFor(h),
			Pause:      p.pausedUntil.Sub(now),
		})
	}
	for _, a := range h.addresses {
		turn.Paces = append(turn.Paces, paceboard.Pace{Key: a.key, Gap: a.gap})
	}
	if h.auto != nil {
		turn.Paces = append(turn.Paces, h.auto.onBoard())
	}
	return turn
}

// askBoard is for a ticket that has its turn in this process. If another process
// holds it back, the ticket loses the turn, and the wait becomes part of the pace.
func (t *Ticket) askBoard(ctx context.Context) {
	h, s := t.host, t.host.client.scheduler
	now := s.lock()
	if t.turn.IsZero() || t.claimed || !h.needsBoard(now) {
		s.unlock()
		return
	}
	if t.askedBoard.IsZero() {
		t.askedBoard = now
	}
	turn := h.boardTurn(t.number, now)
	s.unlock()

	limited, cancel := context.WithTimeout(ctx, boardPatience)
	defer cancel()
	waits, err := turn.Take(limited, s.board, now.Sub(t.askedBoard))
	if ctx.Err() != nil {
		return
	}
	h.client.warnOfBoard(err)

	now = s.lock()
	defer s.unlock()
	if err != nil || waits == nil {
		h.boardRead = now
		t.claimed = true
		return
	}
	for i, p := range h.paces {
		p.othersUntil = now.Add(waits[i].ForOthers)
		if waits[i].ForPause > 0 {
			p.pausedUntil = latest(p.pausedUntil, now.Add(waits[i].ForPause))
		}
	}
	for i, a := range h.addresses {
		a.notBefore = latest(a.notBefore, now.Add(waits[len(h.paces)+i].ForOthers))
	}
	if h.auto != nil {
		h.auto.othersUntil = now.Add(waits[len(h.paces)].ForOthers)
	}
	t.returnTurn(now)
	if h.auto != nil {
		h.auto.controller.NoteOtherCrawler(now)
		s.advance(h.auto, now)
	}
}

// keepClaim renews the permit's claim for as long as its request takes. The lock is held.
func (p *Permit) keepClaim() {
	h, s := p.host, p.host.client.scheduler
	p.renewal = time.AfterFunc(paceboard.ClaimLife/3, func() {
		now := s.lock()
		if p.done {
			s.unlock()
			return
		}
		p.renewal.Reset(paceboard.ClaimLife / 3)
		turn := h.boardTurn(p.claim, now)
		s.unlock()
		h.client.tellBoard(turn.Renew)
	})
}

// endClaim returns what the board must be told of the response, or nil. The lock is held.
func (p *Permit) endClaim(now time.Time) *paceboard.Turn {
	h := p.host
	if p.renewal != nil {
		p.renewal.Stop()
	}
	if h.client.scheduler.board == nil || !h.takesTurns() && !h.pausedUntil().After(now) {
		return nil
	}
	turn := h.boardTurn(p.claim, now)
	if !turn.NeedsEnd() {
		return nil
	}
	return turn
}

func (c *Client) tellBoard(tell func(context.Context, paceboard.Board) error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), boardPatience)
	defer cancel()
	c.warnOfBoard(tell(ctx, c.scheduler.board))
}

func (c *Client) warnOfBoard(err error) {
	if err != nil && !c.warnedOfBoard.Swap(true) {
		c.config.Log.Warn("cannot share the pace with other processes", "cause", err)
	}
}
