package postgres

import (
	"github.com/jackc/pgx/v5"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/wire"
)

// The columns of the table url that a commit can change, and their types as arrays.
const (
	stateColumns = "role, depth, hops, via, skip, external, in_sitemap, serves, outcome, reason, status, slot, extra"
	stateArrays  = "$2::int2[], $3::int8[], $4::int2[], $5::int4[], $6::int2[], $7::bool[], $8::bool[], " +
		"$9::int2[], $10::int2[], $11::int2[], $12::int4[], $13::int8[], $14::bytea[]"
	entryColumns = "u.ref, u.url, " + stateColumns
)

// stateOf returns the values of stateColumns.
func stateOf(e *queue.Entry) []any {
	return []any{
		int16(e.Role), int64(e.Depth), int16(e.Hops), int32(e.Via), int16(e.Skip), e.External, e.InSitemap,
		int16(e.Serves), int16(e.Outcome), int16(e.Reason), int32(e.Status), int64(e.Slot), extraOf(*e),
	}
}

// extraOf encodes the fields that have no column. It returns nil if none is set.
func extraOf(e queue.Entry) []byte {
	new(entryRow).copyTo(&e) // clears those that have one
	c := wire.NewWriter(nil)
	e.Fields(&c)
	return c.Bytes()
}

// inBinary is a query's first argument if its rows are read as raw values.
var inBinary = pgx.QueryResultFormats{pgx.BinaryFormatCode}

// integerIn reads a raw integer or boolean of any width, modulo that width.
func integerIn(value []byte) (n uint64) {
	for _, b := range value {
		n = n<<8 | uint64(b)
	}
	return n
}

// An entryRow holds the raw values of entryColumns. Row.Scan would cost more than the server does.
type entryRow [15][]byte

func (r *entryRow) copyTo(e *queue.Entry) {
	e.ID = queue.ID(integerIn(r[0]))
	e.URL = string(r[1])
	e.Role = queue.Role(integerIn(r[2]))
	e.Depth = queue.Depth(integerIn(r[3]))
	e.Hops = uint8(integerIn(r[4]))
	e.Via = queue.Pattern(integerIn(r[5]))
	e.Skip = queue.Skip(integerIn(r[6]))
	e.External = integerIn(r[7]) != 0
	e.InSitemap = integerIn(r[8]) != 0
	e.Serves = queue.Role(integerIn(r[9]))
	e.Outcome = uint8(integerIn(r[10]))
	e.Reason = uint8(integerIn(r[11]))
	e.Status = uint16(integerIn(r[12]))
	e.Slot = queue.Cursor(integerIn(r[13]))
}

// scanEntry reads entryColumns from a query that is inBinary. It returns any other values, which are valid until the next row.
func scanEntry(from pgx.CollectableRow) (e queue.Entry, rest [][]byte, err error) {
	values := from.RawValues()
	row := (*entryRow)(values)
	row.copyTo(&e)
	if encoded := row[len(row)-1]; len(encoded) > 0 {
		extra := wire.NewReader(encoded)
		e.Fields(&extra)
		err = extra.Err()
	}
	return e, values[len(row):], err
}
