package facts

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnchorsHaveExactlyTheirNames(t *testing.T) {
	const most = 70
	var hashes []uint32
	for size := range most {
		anchors := NewAnchors(hashes)
		for n := range most {
			require.Equal(t, n < size, anchors.Has(strconv.Itoa(n)), "%d among %d", n, size)
		}
		hashes = append(hashes, AnchorHash(strconv.Itoa(size)))
	}
}
