package fetch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
)

var errStopped = errors.New("the crawl has stopped")

// A spill keeps a large body in a temporary file while it arrives, and until the
// budget has room for it. So a server that drips holds no memory that others
// need, and the wait for memory is no part of the request's time-out.
type spill struct {
	file    *os.File // nil if none could be made
	written int
	rest    bytes.Buffer // what the file would not take: a crawl must work without a temporary folder
}

func newSpill() *spill {
	file, err := os.CreateTemp("", "politely-body-")
	if err != nil {
		return new(spill)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows refuses until it is closed
	return &spill{file: file}
}

// Write never fails.
func (s *spill) Write(data []byte) (int, error) {
	taken := 0
	if s.file != nil && s.rest.Len() == 0 {
		taken, _ = s.file.Write(data)
		s.written += taken
	}
	s.rest.Write(data[taken:])
	return len(data), nil
}

// load returns the whole body.
func (s *spill) load() ([]byte, error) {
	size := s.written + s.rest.Len()
	if s.written == 0 {
		return s.rest.Bytes(), nil
	}
	body := make([]byte, s.written, size)
	if _, err := s.file.ReadAt(body, 0); err != nil {
		return nil, fmt.Errorf("temporary file: %w", err)
	}
	return append(body, s.rest.Bytes()...), nil
}

func (s *spill) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
		_ = os.Remove(s.file.Name())
	}
}
