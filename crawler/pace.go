package crawler

import (
	"cmp"

	"github.com/politely/politely/internal/runstate"
)

// A Pace says how the speed of requests to the start sites is chosen. Other hosts always get the fixed one.
type Pace string

// The paces. The zero value is PaceFixed.
const (
	// PaceFixed is that of [Config.Delay] and [Config.PerHost].
	PaceFixed Pace = "fixed"
	// PaceAuto is for servers of one's own. It uses half of the capacity that it finds,
	// and gives way to slowness and errors. Delay and PerHost, if set, are its bounds.
	PaceAuto Pace = "auto"
)

func (p Pace) isValid() bool { return p == "" || p == PaceFixed || p == PaceAuto }

// applyTo takes the crawler's PerHost, which is 0 unless the user chose it.
func (p Pace) applyTo(config *runstate.Config, perHost int) {
	if p == PaceAuto {
		config.AutoPace = true
		config.AutoPerHost = cmp.Or(perHost, DefaultAutoPerHost)
	}
}
