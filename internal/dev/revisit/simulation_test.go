package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/blog"
)

func TestHonestSignsTellEveryChangeForATenthOfTheRequests(t *testing.T) {
	t.Parallel()
	for _, scenario := range []scenario{
		{name: "lastmod"},
		{name: "dates", sitemap: blog.DatesOnly},
		{name: "feed", sitemap: blog.Missing, hasFeed: true},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			t.Parallel()
			s := simulation{posts: 1000, nights: 4, every: 20}
			o, err := s.run(t.Context(), scenario)
			require.NoError(t, err)
			assert.Equal(t, 40, o.changes)
			assert.Zero(t, o.late)
			assert.LessOrEqual(t, o.worstShare, 0.1)
		})
	}
}
