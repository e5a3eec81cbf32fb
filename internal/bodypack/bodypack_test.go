package bodypack

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/storage/facts"
)

func contentOf(n int) []byte { return fmt.Appendf(nil, "<p>page %06d</p>", n) }

func bodyOf(n int) Body { return Pack(facts.BodyIDOf(contentOf(n)), contentOf(n)) }

func recordSize() int64 { return int64(headerSize + len(bodyOf(0).Data)) }

func openWriter(t *testing.T, folder string) *Writer {
	t.Helper()
	w, err := OpenWriter(folder)
	require.NoError(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func add(t *testing.T, w *Writer, from, to int) {
	t.Helper()
	for n := from; n < to; n++ {
		require.NoError(t, w.Add(bodyOf(n)))
	}
	require.NoError(t, w.Sync())
}

func between(from, to int) iter.Seq2[facts.BodyID, error] {
	return func(yield func(facts.BodyID, error) bool) {
		for n := from; n < to; n++ {
			if !yield(bodyOf(n).ID, nil) {
				return
			}
		}
	}
}

func requireHeld(t *testing.T, folder string, from, to int) {
	t.Helper()
	r := NewReader(folder)
	defer r.Close()
	for n := from; n < to; n++ {
		body, err := r.Read(bodyOf(n).ID)
		require.NoError(t, err, n)
		content, err := body.Unpack(nil)
		require.NoError(t, err)
		require.Equal(t, contentOf(n), content)
	}
}

func packSizes(t *testing.T, folder string) (records []int64) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*"+packSuffix))
	require.NoError(t, err)
	for _, path := range paths {
		info, err := os.Stat(path)
		require.NoError(t, err)
		records = append(records, info.Size()/recordSize())
	}
	return records
}

func TestABodyIsStoredOnceAndFullPacksAreIndexed(t *testing.T) {
	folder := t.TempDir()
	for _, end := range []int{250, 320} {
		w := openWriter(t, folder)
		w.limits.maxBodies = 200
		add(t, w, 0, end)
		requireHeld(t, folder, 0, end)
		assert.Nil(t, w.packs[0].places)
		require.NoError(t, w.Close())
	}
	assert.Equal(t, []int64{200, 120}, packSizes(t, folder))
	requireHeld(t, folder, 0, 320)
}

func TestAPackThatWasCutAnywhereKeepsItsWholeRecords(t *testing.T) {
	whole := t.TempDir()
	add(t, openWriter(t, whole), 0, 2)
	data, err := os.ReadFile(packPath(whole, 1))
	require.NoError(t, err)
	for size := 0; size < len(data); size += 7 {
		for _, tail := range [][]byte{nil, make([]byte, 100)} { // a power cut may leave zeros
			folder := t.TempDir()
			require.NoError(t, os.WriteFile(packPath(folder, 1), append(data[:size:size], tail...), fileMode))
			requireHeld(t, folder, 0, size/int(recordSize()))
			add(t, openWriter(t, folder), 0, 3)
			requireHeld(t, folder, 0, 3)
		}
	}
}

func TestADamagedBodyIsNamedAndStoredAgain(t *testing.T) {
	folder := t.TempDir()
	w := openWriter(t, folder)
	add(t, w, 0, 3)
	require.NoError(t, w.Close())
	data, err := os.ReadFile(packPath(folder, 1))
	require.NoError(t, err)
	data[2*recordSize()-8] ^= 1
	require.NoError(t, os.WriteFile(packPath(folder, 1), data, fileMode))

	w = openWriter(t, folder)
	_, err = w.Read(bodyOf(1).ID)
	require.EqualError(t, err, "in 00000001.pack fails its checksum")
	add(t, w, 0, 3)
	require.NoError(t, w.Close())
	requireHeld(t, folder, 0, 3)
}

func TestADamagedIndexLosesNothing(t *testing.T) {
	folder := t.TempDir()
	w := openWriter(t, folder)
	add(t, w, 0, 10)
	path := w.last().indexPath()
	require.NoError(t, w.Close())
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[3] ^= 1
	require.NoError(t, os.WriteFile(path, data, fileMode))
	requireHeld(t, folder, 0, 10)
}

func TestALargePackIsRewrittenOnlyOnceThatPays(t *testing.T) {
	folder := t.TempDir()
	w := openWriter(t, folder)
	w.limits.smallSize = 0
	add(t, w, 0, 100)
	require.NoError(t, w.Sweep(between(4, 100)))
	assert.Equal(t, []int64{100}, packSizes(t, folder))
	require.NoError(t, w.Sweep(between(5, 100)))
	assert.Equal(t, []int64{95}, packSizes(t, folder))
	requireHeld(t, folder, 5, 100)
	require.NoError(t, w.Sweep(between(0, 0)))
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestASweepThatWasCutShortLeavesNoSecondCopies(t *testing.T) {
	folder := t.TempDir()
	w := openWriter(t, folder)
	add(t, w, 0, 10)
	require.NoError(t, w.endTail())
	require.NoError(t, w.move(bodyOf(7).ID, w.packs[0]))
	require.NoError(t, w.Sweep(between(5, 10)))
	assert.Equal(t, []int64{1, 4}, packSizes(t, folder))
	requireHeld(t, folder, 5, 10)
}

func TestReadersFindEveryBodyInUseWhileItIsMoved(t *testing.T) {
	const lasting = 30
	folder := t.TempDir()
	w := openWriter(t, folder)
	w.limits.maxBodies = 8
	add(t, w, 0, lasting)

	done := make(chan struct{})
	var readers sync.WaitGroup
	readers.Go(func() {
		random := rand.New(rand.NewPCG(1, 2))
		for {
			r := NewReader(folder)
			for range 3 {
				_, err := r.Read(bodyOf(random.IntN(lasting)).ID)
				assert.NoError(t, err)
			}
			r.Close()
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for night := range 20 {
		add(t, w, 1000+night, 1001+night)
		require.NoError(t, w.Sweep(between(0, lasting)))
	}
	close(done)
	readers.Wait()
}
