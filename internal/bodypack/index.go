package bodypack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/politely/politely/storage/facts"
)

// An index file holds a pack's entries in order of ID, then the pack's size and a checksum.
// An entry is an ID, an offset and a size.
const (
	idSize          = len(facts.BodyID{})
	entrySize       = idSize + 4 + 4
	trailerSize     = 8 + checksumSize
	entriesPerBlock = 64
)

// A place is where a body's data lies in its pack.
type place struct{ offset, size uint32 }

// places lists one pack, so its size is bounded.
type places map[facts.BodyID]place

var errStaleIndex = errors.New("the index is not that of the pack")

// An index finds a body with one read. It keeps in memory only the first ID of each block.
type index struct {
	file   *os.File
	count  int
	firsts []facts.BodyID
}

func compareIDs(a, b facts.BodyID) int { return bytes.Compare(a[:], b[:]) }

func writeIndex(path string, all places, packSize int64) error {
	data := make([]byte, 0, len(all)*entrySize+trailerSize)
	for _, id := range slices.SortedFunc(maps.Keys(all), compareIDs) {
		data = append(data, id[:]...)
		data = binary.LittleEndian.AppendUint32(data, all[id].offset)
		data = binary.LittleEndian.AppendUint32(data, all[id].size)
	}
	data = binary.LittleEndian.AppendUint64(data, uint64(packSize))
	data = binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
	// A reader may have the old index open, so that must keep its content.
	if err := os.WriteFile(path+draftSuffix, data, fileMode); err != nil {
		return errors.Join(err, os.Remove(path+draftSuffix))
	}
	return os.Rename(path+draftSuffix, path)
}

// openIndex fails unless the index is sound, and lists the pack up to its present end.
func openIndex(path string, packSize int64) (*index, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	if err != nil || !isIndexOf(data, packSize) {
		return nil, errors.Join(errStaleIndex, file.Close())
	}
	x := &index{file: file, count: (len(data) - trailerSize) / entrySize}
	for i := 0; i < x.count; i += entriesPerBlock {
		x.firsts = append(x.firsts, facts.BodyID(data[i*entrySize:]))
	}
	return x, nil
}

func isIndexOf(data []byte, packSize int64) bool {
	if len(data) < trailerSize {
		return false
	}
	trailer := data[len(data)-trailerSize:]
	isSound := crc32.Checksum(data[:len(data)-checksumSize], castagnoli) == binary.LittleEndian.Uint32(trailer[8:])
	return isSound && binary.LittleEndian.Uint64(trailer) == uint64(packSize)
}

func placeIn(entry []byte) place {
	return place{binary.LittleEndian.Uint32(entry[idSize:]), binary.LittleEndian.Uint32(entry[idSize+4:])}
}

func (x *index) find(id facts.BodyID) (at place, found bool, err error) {
	block, isFirst := slices.BinarySearchFunc(x.firsts, id, compareIDs)
	if !isFirst {
		block--
	}
	if block < 0 {
		return place{}, false, nil
	}
	var buffer [entriesPerBlock * entrySize]byte
	first := block * entriesPerBlock
	entries := buffer[:min(entriesPerBlock, x.count-first)*entrySize]
	if _, err := x.file.ReadAt(entries, int64(first*entrySize)); err != nil {
		return place{}, false, err
	}
	for entry := range slices.Chunk(entries, entrySize) {
		if facts.BodyID(entry) == id {
			return placeIn(entry), true, nil
		}
	}
	return place{}, false, nil
}

func (x *index) all() (places, error) {
	entries := make([]byte, x.count*entrySize)
	if _, err := x.file.ReadAt(entries, 0); err != nil {
		return nil, err
	}
	all := make(places, x.count)
	for entry := range slices.Chunk(entries, entrySize) {
		all[facts.BodyID(entry)] = placeIn(entry)
	}
	return all, nil
}
