package bodypack

import (
	"encoding/binary"
	"errors"
	"os"
	"sync"

	"github.com/politely/politely/storage/facts"
)

// limits say when a pack is full, and when it is worth rewriting.
type limits struct {
	// maxBodies bounds the list that is in memory, and maxSize the disk that a sweep needs.
	maxBodies int
	maxSize   int64
	// A pack below smallSize takes the next writer's bodies too, and is rewritten to free any body.
	smallSize int64
}

// A Writer adds to a folder. The caller must see that a folder has only one at a time.
// Read may be called from any goroutine, and the other methods from one.
type Writer struct {
	folder string
	limits limits

	mu    sync.RWMutex // is held to change packs, or the list of the last
	packs packs

	tail     *os.File // appends to the last pack; nil until a body is added
	unsynced bool
	record   []byte
	mayReuse bool // the last pack may be appended to
}

// OpenWriter takes a folder that exists. It indexes any pack that a crash has left.
func OpenWriter(folder string) (*Writer, error) {
	w := &Writer{folder: folder, limits: limits{maxBodies: 1 << 16, maxSize: 1 << 30, smallSize: 32 << 20}, mayReuse: true}
	numbers, err := packNumbers(folder)
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		p, err := openPack(packPath(folder, number), number)
		if err != nil {
			w.packs.close()
			return nil, err
		}
		w.packs = append(w.packs, p)
		// Without an index a pack is still readable, and a full disk must not stop a sweep.
		_ = p.seal()
	}
	return w, nil
}

// Read returns a sound body.
func (w *Writer) Read(id facts.BodyID) (Body, error) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.packs.read(id)
}

// Add stores a body, unless the folder has a sound copy. Only [Writer.Sync] makes it durable.
func (w *Writer) Add(body Body) error {
	if _, err := w.Read(body.ID); !IsLost(err) {
		return err
	}
	return w.append(body)
}

func (w *Writer) last() *pack { return w.packs[len(w.packs)-1] }

func (w *Writer) append(body Body) error {
	if err := w.makeRoom(); err != nil {
		return err
	}
	p := w.last()
	w.record = append(w.record[:0], body.ID[:]...)
	w.record = binary.LittleEndian.AppendUint32(w.record, uint32(len(body.Data)))
	w.record = append(w.record, body.Data...)
	if _, err := w.tail.WriteAt(w.record, p.size); err != nil {
		return errors.Join(err, w.tail.Truncate(p.size))
	}
	w.unsynced = true

	w.mu.Lock()
	defer w.mu.Unlock()
	p.places[body.ID] = place{uint32(p.size) + uint32(headerSize), uint32(len(body.Data))}
	p.size += int64(len(w.record))
	return nil
}

// makeRoom leaves a tail that can take another body.
func (w *Writer) makeRoom() error {
	if w.tail == nil && w.mayReuse && len(w.packs) > 0 && w.last().size < w.limits.smallSize {
		if err := w.reuseLast(); err != nil {
			return err
		}
	}
	w.mayReuse = false
	if w.tail != nil && len(w.last().places) < w.limits.maxBodies && w.last().size < w.limits.maxSize {
		return nil
	}
	if err := w.endTail(); err != nil {
		return err
	}
	return w.beginPack()
}

// reuseLast keeps a quiet site from getting a pack for each run. It leaves a
// pack that has anything but sound records, as a scan might not get past that.
func (w *Writer) reuseLast() error {
	p := w.last()
	all, err := p.all()
	if err != nil || recordBytes(all) != p.size {
		return err
	}
	w.tail, err = os.OpenFile(p.file.Name(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	p.closeIndex()
	p.places = all
	return nil
}

func recordBytes(all places) (size int64) {
	for _, at := range all {
		size += int64(headerSize) + int64(at.size)
	}
	return size
}

func (w *Writer) beginPack() (err error) {
	p := &pack{number: 1, places: places{}}
	if len(w.packs) > 0 {
		p.number = w.last().number + 1
	}
	path := packPath(w.folder, p.number)
	tail, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	p.file, err = os.Open(path)
	if err != nil {
		return errors.Join(err, tail.Close())
	}
	SyncFolder(w.folder)
	w.tail = tail

	w.mu.Lock()
	defer w.mu.Unlock()
	w.packs = append(w.packs, p)
	return nil
}

// SyncFolder makes a new or renamed file survive a power cut, where the system can sync a folder.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// Sync makes durable all that has been added.
func (w *Writer) Sync() error {
	if !w.unsynced {
		return nil
	}
	if err := w.tail.Sync(); err != nil {
		return err
	}
	w.unsynced = false
	return nil
}

func (w *Writer) endTail() error {
	if w.tail == nil {
		return nil
	}
	if err := w.Sync(); err != nil {
		return err
	}
	err := w.tail.Close()
	w.tail = nil

	w.mu.Lock()
	defer w.mu.Unlock()
	return errors.Join(err, w.last().seal())
}

// Close indexes what has been added, and releases the files.
func (w *Writer) Close() error {
	err := w.endTail()
	if w.tail != nil {
		_ = w.tail.Close() // its sync has failed, which err tells
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.packs.close()
	w.packs = nil
	return err
}
