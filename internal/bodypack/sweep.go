package bodypack

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/politely/politely/storage/facts"
)

// A large pack is rewritten once this part of it is unused, and not every night for a few bodies.
const wasteDivisor = 20

// Sweep frees the bodies that used does not yield. It goes through used once for each pack,
// so that memory holds no more than one pack's list. Nothing else may use the writer meanwhile.
//
// A body that moves is durable in its new pack before the old one is removed.
func (w *Writer) Sweep(used iter.Seq2[facts.BodyID, error]) error {
	if err := w.endTail(); err != nil {
		return err
	}
	w.mayReuse = false
	// Packs that are wholly unused go first, as rewriting needs room on the disk.
	var wasteful packs
	for _, p := range slices.Clone(w.packs) {
		wanted, err := p.usedPlaces(used)
		if err != nil {
			return err
		}
		if len(wanted) == 0 {
			if err := w.drop(p); err != nil {
				return err
			}
		} else if w.isWorthRewriting(p, wanted) {
			wasteful = append(wasteful, p)
		}
	}
	for _, p := range wasteful {
		if err := w.rewrite(p, used); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) isWorthRewriting(p *pack, wanted places) bool {
	waste := p.size - recordBytes(wanted)
	return waste > 0 && (p.size < w.limits.smallSize || waste >= p.size/wasteDivisor)
}

func (p *pack) usedPlaces(used iter.Seq2[facts.BodyID, error]) (places, error) {
	unused, err := p.all()
	if err != nil {
		return nil, err
	}
	wanted := make(places, len(unused))
	for id, err := range used {
		if err != nil {
			return nil, err
		}
		if at, found := unused[id]; found {
			wanted[id] = at
			delete(unused, id)
		}
		if len(unused) == 0 {
			break
		}
	}
	return wanted, nil
}

func (w *Writer) rewrite(p *pack, used iter.Seq2[facts.BodyID, error]) error {
	wanted, err := p.usedPlaces(used)
	if err != nil {
		return err
	}
	inFileOrder := func(a, b facts.BodyID) int { return cmp.Compare(wanted[a].offset, wanted[b].offset) }
	for _, id := range slices.SortedFunc(maps.Keys(wanted), inFileOrder) {
		if err := w.move(id, p); err != nil {
			return err
		}
	}
	if err := w.Sync(); err != nil {
		return err
	}
	return w.drop(p)
}

// move passes over a body that is damaged, and one that a newer pack has, as after a sweep that was cut short.
func (w *Writer) move(id facts.BodyID, from *pack) error {
	newer := w.packs[slices.Index(w.packs, from)+1:]
	if _, err := newer.read(id); !IsLost(err) {
		return err
	}
	body, err := from.read(id)
	if IsLost(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return w.append(body)
}

func (w *Writer) drop(p *pack) error {
	w.packs = slices.DeleteFunc(w.packs, func(other *pack) bool { return other == p })
	return p.remove()
}
