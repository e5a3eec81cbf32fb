package bodypack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/politely/politely/storage/facts"
)

const (
	packSuffix  = ".pack"
	indexSuffix = ".index"
	draftSuffix = ".draft"
	fileMode    = 0o644

	// A pack is a series of records: an ID, the size of the data, and the data.
	headerSize = idSize + 4
)

// A pack is one open file of bodies.
type pack struct {
	number int
	file   *os.File
	size   int64
	// Exactly one of these lists the bodies.
	index  *index
	places places
}

func openPack(path string, number int) (*pack, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	p := &pack{number: number, file: file}
	if err := p.list(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return p, nil
}

func (p *pack) indexPath() string { return strings.TrimSuffix(p.file.Name(), packSuffix) + indexSuffix }

func (p *pack) list() error {
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	p.size = info.Size()
	p.index, err = openIndex(p.indexPath(), p.size)
	if err != nil {
		return p.scan()
	}
	return nil
}

// scan lists the sound bodies. It stops at a record that a crash has cut short, or that is still being written.
func (p *pack) scan() error {
	p.places = places{}
	records := bufio.NewReaderSize(io.NewSectionReader(p.file, 0, p.size), 256<<10)
	var header [headerSize]byte
	var body Body
	for offset := int64(headerSize); offset < p.size; offset += int64(headerSize + len(body.Data)) {
		if _, err := io.ReadFull(records, header[:]); err != nil {
			return err
		}
		size := int64(binary.LittleEndian.Uint32(header[idSize:]))
		if size == 0 || size > min(maxContent, p.size-offset) {
			return nil
		}
		body.ID = facts.BodyID(header[:])
		body.Data = slices.Grow(body.Data[:0], int(size))[:size]
		if _, err := io.ReadFull(records, body.Data); err != nil {
			return err
		}
		if body.IsSound() {
			p.places[body.ID] = place{uint32(offset), uint32(size)}
		}
	}
	return nil
}

// read fails with [ErrMissing] or [ErrChecksum] unless the pack has a sound copy.
func (p *pack) read(id facts.BodyID) (body Body, err error) {
	at, found := p.places[id]
	if p.index != nil {
		at, found, err = p.index.find(id)
	}
	if err != nil {
		return Body{}, err
	}
	if !found {
		return Body{}, ErrMissing
	}
	body = Body{ID: id, Data: make([]byte, at.size)}
	if _, err := p.file.ReadAt(body.Data, int64(at.offset)); err != nil {
		return Body{}, err
	}
	if !body.IsSound() {
		return Body{}, ErrChecksum
	}
	return body, nil
}

// all returns a list that the caller may change.
func (p *pack) all() (places, error) {
	if p.index != nil {
		return p.index.all()
	}
	return maps.Clone(p.places), nil
}

// seal moves the list of bodies from memory to the pack's index.
func (p *pack) seal() error {
	if p.index != nil {
		return nil
	}
	// After a crash the pack may not be on the disk yet, and an index vouches for it.
	if err := syncFile(p.file.Name()); err != nil {
		return err
	}
	if err := writeIndex(p.indexPath(), p.places, p.size); err != nil {
		return err
	}
	index, err := openIndex(p.indexPath(), p.size)
	if err != nil {
		return err
	}
	p.index = index
	p.places = nil
	return nil
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (p *pack) close() {
	_ = p.file.Close() // it is only read
	p.closeIndex()
}

func (p *pack) closeIndex() {
	if p.index != nil {
		_ = p.index.file.Close() // it is only read
		p.index = nil
	}
}

// remove takes the index first, so that a crash leaves none without its pack.
func (p *pack) remove() error {
	p.close()
	if err := os.Remove(p.indexPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Remove(p.file.Name())
}
