// Package postgres is a [storage.SharedStore] on PostgreSQL, so that many
// processes can work on one run, and people can query its results.
//
// Commits to a run take turns on its row. Each host has a lease, which lasts as
// long as its writer keeps renewing its own row. Only the database's clock is
// ever compared with a stored time.
package postgres

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// DefaultLease is how long the hosts of a process that has died stay its own.
const DefaultLease = 30 * time.Second

// Options are the settings that a connection URL cannot hold. The zero value is right for most.
type Options struct {
	// Lease replaces [DefaultLease]. A process stops making requests once it has failed to renew for two thirds of it.
	Lease time.Duration
}

// A Store keeps runs in the schema "politely" of one database. It is safe for concurrent use.
type Store struct {
	config *pgxpool.Config
	lease  time.Duration

	// room is the bytes that the readers may still keep.
	room struct{ records, links, urls atomic.Int64 }

	mu sync.Mutex // guards the making of the pools
	// Renewals have connections of their own, so that no queue of commits can make a lease expire.
	pool, renewals *pgxpool.Pool
}

// New takes a postgres:// URL, and PostgreSQL's PG* variables for what that leaves
// out. The first use connects, and creates or upgrades the schema. No error holds the password.
func New(url string, options Options) (*Store, error) {
	s := &Store{lease: cmp.Or(options.Lease, DefaultLease)}
	s.room.records.Store(roomForRecords)
	s.room.links.Store(roomForLinks)
	s.room.urls.Store(roomForURLs)
	var err error
	s.config, err = parseURL(url, s.lease)
	return s, err
}

// String names the database, without the password.
func (s *Store) String() string {
	c := s.config.ConnConfig
	return fmt.Sprintf("database %q at %s:%d", c.Database, c.Host, c.Port)
}

// Close must follow the closing of every run.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pool != nil {
		s.pool.Close()
		s.renewals.Close()
		s.pool = nil
	}
}
