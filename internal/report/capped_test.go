package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACappedListHoldsAllOrNothing(t *testing.T) {
	list := cappedList[int]{limit: 600}
	var added, kept []int
	for n := range list.limit {
		list.add(&n)
		added = append(added, n)
	}
	require.True(t, list.isWhole())
	require.NoError(t, list.each(func(n *int) error {
		kept = append(kept, *n)
		return nil
	}))
	assert.Equal(t, added, kept)

	list.add(new(0))
	assert.False(t, list.isWhole())
	assert.Empty(t, list.chunks)
}
