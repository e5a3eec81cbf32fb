package storage

import (
	"encoding/binary"
	"fmt"

	"github.com/politely/politely/internal/queue"
)

// Entries lie in blocks, each with its length before it. A real page brings hundreds of new
// URLs, and bbolt's cost is by the value. A block is small, so that a few fill one of its pages.
const entriesPerBlock = 8

var errMissingEntry = fmt.Errorf("%w: records are missing", ErrDamaged)

// An entryBlock holds encoded entries. They are nil past the run's last.
type entryBlock struct {
	first   queue.ID // 0 until a block has been read
	entries [entriesPerBlock][]byte
}

func firstInBlock(id queue.ID) queue.ID { return id - (id-1)%entriesPerBlock }

func (k *entryBlock) number() uint32 { return uint32(k.first/entriesPerBlock) + 1 }

func (k *entryBlock) parse(value []byte) error {
	for i := 0; len(value) > 0; i++ {
		length, size := binary.Uvarint(value)
		if i == entriesPerBlock || size <= 0 || length > uint64(len(value)-size) {
			return errMissingEntry
		}
		end := size + int(length)
		k.entries[i], value = value[size:end], value[end:]
	}
	return nil
}

func (k *entryBlock) appendTo(value []byte) []byte {
	for _, entry := range k.entries {
		if entry != nil {
			value = binary.AppendUvarint(value, uint64(len(entry)))
			value = append(value, entry...)
		}
	}
	return value
}

// readBlock makes the block that holds an ID the current one.
func (b *buckets) readBlock(id queue.ID) error {
	first := firstInBlock(id)
	if b.block.first == first {
		return nil
	}
	block := &b.block
	*block = entryBlock{first: first}
	value := b.blocks.getNumbered(block.number())
	if err := block.parse(value); err != nil {
		block.first = 0
		return err
	}
	if value == nil && b.format1Entries.Bucket != nil { // no commit has touched the block since the upgrade
		for i := range queue.ID(entriesPerBlock) {
			block.entries[i] = b.format1Entries.getNumbered(uint32(first + i))
		}
	}
	return nil
}

func (b *buckets) entry(id queue.ID) (queue.Entry, error) {
	if err := b.readBlock(id); err != nil {
		return queue.Entry{}, err
	}
	value := b.block.entries[id-b.block.first]
	if value == nil {
		return queue.Entry{}, errMissingEntry
	}
	return decodeEntry(id, value)
}

// writeEntries takes the updates in order of ID.
func (c *commit) writeEntries(updates []*queue.Update) error {
	var encoded []byte
	for len(updates) > 0 {
		block := entryBlock{first: firstInBlock(updates[0].After.ID)}
		if isNew := updates[0].IsNew() && updates[0].After.ID == block.first; !isNew {
			if err := c.readBlock(block.first); err != nil {
				return err
			}
			block = c.block
		}
		encoded = encoded[:0]
		for ; len(updates) > 0 && firstInBlock(updates[0].After.ID) == block.first; updates = updates[1:] {
			entry, start := &updates[0].After, len(encoded)
			encoded = appendEntry(encoded, entry)
			block.entries[entry.ID-block.first] = encoded[start:]
		}
		if err := c.put(c.blocks, numberKey(block.number()), block.appendTo); err != nil {
			return err
		}
	}
	c.block = entryBlock{} // it may be out of date
	return nil
}
