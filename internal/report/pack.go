package report

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/klauspost/compress/flate"

	"github.com/politely/politely/internal/columns"
)

const (
	// With what is still pending, and as base64, this makes a report of at most 25 MB.
	maxPackedBytes = 16_500_000
	// This bounds what the browser must unpack, however well it compresses.
	maxUnpackedBytes = 200 << 20

	packChunkSize = 128 << 10
)

// A pack holds the HTML report's data as named columns, each a deflate stream of its own.
// Like values lie together and so compress well, and page/pack.js decodes only the columns that a view needs.
type pack struct {
	columns []*packColumn
	// The compressors are shared, as each takes a megabyte. The second is nil until it is needed.
	quick, thorough  *flate.Writer
	chunk            bytes.Buffer // for compressing
	packed, unpacked int
}

// A packColumn is a list either of lines or of varints.
type packColumn struct {
	pack    *pack
	name    string
	pending []byte
	packed  [][]byte // the chunks, each of its own size
	last    int      // for addDelta
}

func newPack() *pack {
	const quickLevel = 2                         // half the default's time, for 6% more bytes
	quick, _ := flate.NewWriter(nil, quickLevel) // the level is valid
	return &pack{quick: quick}
}

// compressor spends more time once room may run short.
func (p *pack) compressor() *flate.Writer {
	if p.packed < maxPackedBytes/2 {
		return p.quick
	}
	if p.thorough == nil {
		p.thorough, _ = flate.NewWriter(nil, flate.DefaultCompression) // the level is valid
	}
	return p.thorough
}

func (p *pack) column(name string) *packColumn {
	column := &packColumn{pack: p, name: name}
	p.columns = append(p.columns, column)
	return column
}

// isFilledTo reports whether the pack has reached a percentage of either limit.
func (p *pack) isFilledTo(percent int) bool {
	return p.packed >= maxPackedBytes/100*percent || p.unpacked >= maxUnpackedBytes/100*percent
}

// addText adds crawled text, which it makes [Plain].
func (c *packColumn) addText(text string) {
	c.pending = append(c.pending, Plain(text)...)
	c.pending = append(c.pending, '\n')
	c.compressIfFull()
}

// addCell adds a cell as text.
func (c *packColumn) addCell(cell *columns.Cell) {
	switch cell.Type {
	case columns.Integer:
		c.pending = strconv.AppendInt(c.pending, cell.Whole, 10) // with no string between
		c.addText("")
	case columns.List: // extracted values, which may be whole articles
		c.addText(clip(cell.String(), maxPackedRunes))
	default:
		c.addText(cell.String())
	}
}

// addNumber adds a number that is not negative.
func (c *packColumn) addNumber(n int) {
	c.pending = binary.AppendUvarint(c.pending, uint64(n))
	c.compressIfFull()
}

// addDelta adds a number as its distance from the one before.
func (c *packColumn) addDelta(n int) {
	c.pending = binary.AppendVarint(c.pending, int64(n-c.last))
	c.last = n
	c.compressIfFull()
}

func (c *packColumn) addFlag(flag bool) {
	if flag {
		c.addNumber(1)
	} else {
		c.addNumber(0)
	}
}

func (c *packColumn) compressIfFull() {
	if len(c.pending) >= packChunkSize {
		c.compress((*flate.Writer).Flush)
	}
}

// compress ends a chunk with Flush, after which another may follow in the same stream, or the last with Close.
func (c *packColumn) compress(end func(*flate.Writer) error) {
	chunk := &c.pack.chunk
	chunk.Reset()
	compressor := c.pack.compressor()
	compressor.Reset(chunk)
	_, _ = compressor.Write(c.pending) // a buffer cannot fail
	_ = end(compressor)
	c.packed = append(c.packed, bytes.Clone(chunk.Bytes()))
	c.pack.packed += chunk.Len()
	c.pack.unpacked += len(c.pending)
	c.pending = c.pending[:0]
}

// writeHTML ends the columns, and writes an element for each.
func (p *pack) writeHTML(out io.Writer) error {
	buffered := bufio.NewWriterSize(out, outputBufferSize) // keeps the first error
	for _, column := range p.columns {
		column.compress((*flate.Writer).Close)
		_, _ = fmt.Fprintf(buffered, `<data data-column=%q value="`, column.name)
		encoder := base64.NewEncoder(base64.StdEncoding, buffered)
		for _, chunk := range column.packed {
			_, _ = encoder.Write(chunk)
		}
		_ = encoder.Close()
		_, _ = buffered.WriteString("\"></data>\n")
	}
	return buffered.Flush()
}
