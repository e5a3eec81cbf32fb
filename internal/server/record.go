package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/politely/politely/storage"
)

const (
	jobListName   = "service.db"
	jobListBucket = "jobs-1" // the number is the format's version
)

// A state is how far a job has come.
type state string

const (
	queued      state = "queued"
	running     state = "running"
	done        state = "done"
	interrupted state = "interrupted"
	failed      state = "failed"
	cancelled   state = "cancelled"
)

// A record is what is stored of a job. One that has not Ended goes on after a restart.
type record struct {
	ID       string    `json:"id"`
	State    state     `json:"state"`
	Error    string    `json:"error,omitempty"`
	Partial  bool      `json:"partial"`
	Run      string    `json:"run,omitempty"`
	Baseline string    `json:"baseline,omitempty"` // the run that it is compared with
	Created  time.Time `json:"created"`
	Ended    time.Time `json:"ended,omitzero"`
	Counts   counts    `json:"counts"`

	Request *crawlRequest `json:"request,omitempty"`
}

type counts struct {
	Queued     int `json:"queued"`
	Fetched    int `json:"fetched"`
	Disallowed int `json:"disallowed"`
	Failed     int `json:"failed"`
	Skipped    int `json:"skipped"`
}

func countsOf(c *storage.Counts) counts {
	return counts{c.Queued, c.Fetched, c.Disallowed, c.Failed, c.Skipped}
}

// A jobList keeps the jobs' records. Its lock keeps a second service from running the same jobs.
type jobList struct{ *bbolt.DB }

func openJobList(folder string) (l jobList, records []record, err error) {
	path := filepath.Join(folder, jobListName)
	if err = os.MkdirAll(folder, 0o750); err == nil {
		l.DB, err = bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Second})
	}
	if errors.Is(err, bolterrors.ErrTimeout) {
		return l, nil, fmt.Errorf("the list of jobs, %s, is %w", path, storage.ErrBusy)
	} else if err != nil {
		return l, nil, fmt.Errorf("the list of jobs, %s: %w", path, err)
	}
	err = l.Update(func(tx *bbolt.Tx) error {
		if name, _ := tx.Cursor().Last(); name != nil && string(name) != jobListBucket {
			return storage.ErrNewerFormat
		}
		bucket, err := tx.CreateBucketIfNotExists([]byte(jobListBucket))
		if err != nil {
			return err
		}
		return bucket.ForEach(func(_, value []byte) error {
			records = append(records, record{Request: new(crawlRequest)})
			return json.Unmarshal(value, &records[len(records)-1])
		})
	})
	if err != nil {
		return l, nil, errors.Join(fmt.Errorf("the list of jobs, %s: %w", path, err), l.Close())
	}
	return l, records, nil
}

func (l jobList) save(r *record) error {
	value, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return l.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte(jobListBucket)).Put([]byte(r.ID), value) })
}

func (l jobList) forget(id string) error {
	return l.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte(jobListBucket)).Delete([]byte(id)) })
}
