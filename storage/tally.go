package storage

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"os"
	"slices"
)

// A Tally counts the findings of an audit.
type Tally struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notices  int `json:"notices"`
}

// An AuditNote is what is remembered of a run's audit. It is only a cache:
// losing it costs a point in a trend, and a second audit of the run.
type AuditNote struct {
	Tally
	// Key stands for the settings and the program that found Findings, which are IDs.
	Key      string   `json:"key"`
	Findings []uint64 `json:"-"`
}

// A note lies beside the run's file, which is sealed before its audit. It is a
// line of JSON, the IDs, and a checksum.
const noteSuffix = ".audit"

// SetAuditNote implements [Store].
func (f *Folder) SetAuditNote(_ context.Context, runID string, note AuditNote) error {
	path, err := f.runPath(runID)
	if err != nil {
		return err
	}
	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	data = append(slices.Grow(data, 1+8*len(note.Findings)+checksumSize), '\n')
	for _, id := range note.Findings {
		data = binary.LittleEndian.AppendUint64(data, id)
	}
	return os.WriteFile(path+noteSuffix, seal(data, 0), fileMode)
}

// AuditNote implements [Store].
func (f *Folder) AuditNote(_ context.Context, runID string) (note AuditNote, err error) {
	path, err := f.runPath(runID)
	if err != nil {
		return note, err
	}
	data, _ := os.ReadFile(path + noteSuffix)
	data, err = unseal(data)
	header, ids, _ := bytes.Cut(data, []byte("\n"))
	if err != nil || json.Unmarshal(header, &note) != nil {
		return AuditNote{}, ErrNotFound
	}
	note.Findings = make([]uint64, 0, len(ids)/8)
	for id := range slices.Chunk(ids, 8) {
		note.Findings = append(note.Findings, binary.LittleEndian.Uint64(id))
	}
	return note, nil
}

func readTally(runPath string) (tally *Tally) {
	file, err := os.Open(runPath + noteSuffix)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	if header, err := bufio.NewReader(file).ReadSlice('\n'); err != nil || json.Unmarshal(header, &tally) != nil {
		return nil
	}
	return tally
}
