//go:build linux

package main

import (
	"context"
	"fmt"
)

// night compares a crawl of an unchanged site with the first.
func (b *bench) night(ctx context.Context) error {
	header("An unchanged night against the first", "Bytes", "CPU")
	for _, site := range []staticSite{manuals, realPages} {
		if err := b.twoNights(ctx, site); err != nil {
			return fmt.Errorf("%s: %w", site.name, err)
		}
	}
	return nil
}

func (b *bench) twoNights(ctx context.Context, site staticSite) error {
	origin, stop, err := b.serveSite(ctx, site, plain)
	if err != nil {
		return err
	}
	defer stop()
	var (
		runs  [2][]usage
		bytes [2]int
	)
	for range b.rounds {
		crawl := b.crawl(flatOut(origin + site.start)...)
		for night := range runs {
			used, err := b.measure(ctx, crawl)
			if err != nil {
				return err
			}
			runs[night] = append(runs[night], used)
			_, bytes[night], err = b.takeServed()
			if err != nil {
				return err
			}
		}
	}
	row(site.name, fmt.Sprintf("%.1f%%", 100*float64(bytes[1])/float64(bytes[0])), ratio(median(runs[1]).cpu, median(runs[0]).cpu))
	return nil
}
