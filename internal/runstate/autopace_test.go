package runstate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/runstate"
)

func TestAProcessThatJoinsAnAutomaticPaceKeepsOnlyWhatIsGentler(t *testing.T) {
	fixed := runstate.Config{Delay: time.Second, DelayFollowsServer: true, PerHost: 1}
	auto := fixed
	auto.AutoPace, auto.AutoPerHost = true, 16
	for name, c := range map[string]struct {
		own     runstate.Config
		delay   time.Duration
		perHost int
	}{
		"a worker":                {runstate.Config{}, 0, 16},
		"a worker with bounds":    {runstate.Config{Delay: time.Millisecond, PerHost: 4}, time.Millisecond, 4},
		"the same command":        {auto, 0, 16},
		"a crawl at a fixed pace": {fixed, time.Second, 1},
	} {
		joined := auto.Joined(c.own)
		assert.Equal(t, c.delay, joined.OwnDelay, name)
		assert.Equal(t, c.perHost, joined.AutoPerHost, name)
	}
	assert.False(t, fixed.Joined(auto).AutoPace)
	assert.Equal(t, []string{"pace"}, fixed.Overruled(auto))
	assert.Empty(t, auto.Overruled(fixed))
}
