package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/politely/politely/internal/columns"
	"github.com/politely/politely/internal/optout"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage"
)

const (
	usualPageCount = 100
	maxPageCount   = 1000
	maxListText    = 8 << 20 // a list ends early once it has this much
)

type pageList struct {
	Pages [][]byte      // each a JSON object
	Next  *queue.Cursor // nil once the job has ended and nothing is left
}

// answer joins the pages itself, as a JSON encoder would scan all their text a second time.
func (l *pageList) answer(w http.ResponseWriter) error {
	next := "null"
	if l.Next != nil {
		next = fmt.Sprintf(`"%d"`, *l.Next)
	}
	w.Header().Set("Content-Type", "application/json")
	_, err := fmt.Fprintf(w, `{"pages":[%s],"next":%s}`+"\n", bytes.Join(l.Pages, []byte(",")), next)
	return err
}

func (s *Server) pages(w http.ResponseWriter, r *http.Request, sub *submission) error {
	cursor, limit, err := readPaging(r)
	if err != nil {
		return err
	}
	// The state is taken first: if the job had ended by then, no page can come after those read.
	before := s.jobs.snapshot(sub)
	var list pageList
	if before.Run != "" {
		err := s.jobs.read(r.Context(), sub, before.Run, func(run storage.Reader) (err error) {
			cursor, err = s.fill(r.Context(), &list, run, cursor, limit)
			return err
		})
		if err != nil {
			return goneIfMissing(err, runDeleted)
		}
	}
	if len(list.Pages) > 0 || !before.hasEnded() {
		list.Next = &cursor
	}
	return list.answer(w)
}

func readPaging(r *http.Request) (after queue.Cursor, limit int, err error) {
	cursor, err := strconv.ParseUint(cmp.Or(r.FormValue("after"), "0"), 10, 32)
	if err != nil {
		return 0, 0, invalid("after must be the value of next in an earlier answer")
	}
	limit, err = strconv.Atoi(cmp.Or(r.FormValue("limit"), strconv.Itoa(usualPageCount)))
	if err != nil || limit < 1 || limit > maxPageCount {
		return 0, 0, invalid("limit must be between 1 and %d", maxPageCount)
	}
	return queue.Cursor(cursor), limit, nil
}

// fill adds the pages after a cursor to the list, and returns the cursor to go on from.
func (s *Server) fill(ctx context.Context, list *pageList, run storage.Reader, cursor queue.Cursor, limit int) (queue.Cursor, error) {
	const recordsAtOnce = 32
	encoder := report.NewPageEncoder(columns.Service)
	agent := robots.AgentName(s.userAgent())
	textSize := 0
	for len(list.Pages) < limit && textSize < maxListText {
		records, next, err := run.Completed(ctx, cursor, min(recordsAtOnce, limit-len(list.Pages)))
		if err != nil || len(records) == 0 {
			return cursor, err
		}
		cursor = next
		for _, record := range records {
			onlyCarried := record.Reason == storage.ReasonUnlinked && record.LastGood != nil
			if record.Role != queue.RolePage || onlyCarried {
				continue
			}
			row := columns.NewRow(&record)
			row.Robots = record.Restrictions(agent)
			row.OptOuts = optout.Of(record.URL, &record.Response, agent)
			if record.HTML != nil {
				row.Text = record.HTML.Text
				row.Markdown = record.HTML.Markdown
			}
			page := slices.Clone(bytes.TrimSpace(encoder.Encode(&row)))
			list.Pages = append(list.Pages, page)
			textSize += len(page)
		}
	}
	return cursor, nil
}
