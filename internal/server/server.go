// Package server is the HTTP service: crawls as jobs, behind a bearer token.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/pagequery"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/report"
)

const (
	headerTimeout   = 10 * time.Second
	readTimeout     = 30 * time.Second
	writeTimeout    = 30 * time.Second // for each write, as a report may take longer
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 5 * time.Second
	maxHeaderSize   = 64 << 10
)

// Config is the operator's side of the service. It has no defaults.
type Config struct {
	Token   string
	Folder  string // for the list of jobs
	Crawler crawler.Config
	// Bounds are the most that a request may ask for, and what it gets if it is silent.
	Bounds pipeline.Settings

	MaxRunning int
	MaxQueued  int
	// A job and its results are deleted KeepFor after its end, or once KeepJobs have ended after it.
	KeepFor  time.Duration
	KeepJobs int
}

// A Server runs jobs and answers requests about them.
type Server struct {
	config     Config
	log        *slog.Logger
	crawler    *crawler.Crawler
	jobs       *jobQueue
	robots     robotsCache
	metrics    *metrics
	auditSlots chan struct{} // a place for each that may run at once
}

// New takes the folder for this process, until Serve returns or Close is called.
func New(config Config) (*Server, error) {
	config.Crawler.Keep = crawler.KeepAll  // runs go with their jobs, and never because the site has newer ones
	config.Bounds.Job.SitemapsFirst = true // clients read pages while a job runs
	shared, err := crawler.New(config.Crawler)
	if err != nil {
		return nil, err
	}
	if _, err := pagequery.ParseExtractors(config.Bounds.Job.Extract); err != nil { // or every client would be blamed for it
		return nil, &crawler.ConfigError{Field: "Extract", Err: err}
	}
	// Find a store that cannot be used now, and not at the first job.
	if _, err := config.Crawler.Store.Runs(context.Background()); err != nil {
		return nil, err
	}
	s := &Server{
		config:     config,
		log:        config.Crawler.Logger,
		crawler:    shared,
		robots:     robotsCache{entries: map[string]robotsEntry{}},
		auditSlots: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	s.jobs, err = openQueue(&s.config, shared)
	if err != nil {
		return nil, err
	}
	report.RemoveDeadDrafts(config.Folder)
	s.metrics = newMetrics(s.jobs)
	return s, nil
}

func (s *Server) userAgent() string {
	return cmp.Or(s.config.Crawler.UserAgent, crawler.DefaultUserAgent())
}

// Close is for a server that will not be served.
func (s *Server) Close() error { return s.jobs.file.close() }

// Serve resumes the unfinished jobs, and serves until ctx is cancelled. It then saves their work and returns nil.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderSize,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	served := make(chan error, 1)
	s.jobs.start(ctx)
	go func() {
		defer stop()
		served <- server.Serve(listener)
	}()
	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // whoever is still reading can ask again
	}
	s.jobs.wait()
	err := <-served
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	return errors.Join(err, s.Close())
}
