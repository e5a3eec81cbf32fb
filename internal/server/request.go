package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/weburl"
)

const maxRequestSize = 1 << 20

// Bounds are the most that a request may ask for, and what it gets if it is silent.
type Bounds struct {
	MaxPages      int // 0 for no limit
	MaxDepth      *int
	MaxTime       time.Duration // for one start of a job; 0 for no limit
	Exclude       []string
	NoAssets      bool
	CheckExternal bool // requests may ask for it
}

// A crawlRequest is the body of POST /v1/crawls.
type crawlRequest struct {
	URLs          []string `json:"urls"`
	Include       []string `json:"include,omitempty"`
	Exclude       []string `json:"exclude,omitempty"`
	Name          string   `json:"name,omitempty"`
	MaxPages      *int     `json:"max_pages,omitempty"`
	MaxDepth      *int     `json:"max_depth,omitempty"`
	Delay         string   `json:"delay,omitempty"`
	NoAssets      bool     `json:"no_assets,omitempty"`
	NoText        bool     `json:"no_text,omitempty"`
	CheckExternal bool     `json:"check_external,omitempty"`
	Full          bool     `json:"full,omitempty"`
}

func readRequest(w http.ResponseWriter, r *http.Request) (request crawlRequest, err error) {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&request); err == nil && decoder.More() {
		err = errors.New("there is more after the object")
	}
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return request, nil
	case errors.As(err, new(*http.MaxBytesError)):
		return request, refuse(http.StatusRequestEntityTooLarge, "the body is longer than %d bytes", maxRequestSize)
	case isMismatch && mismatch.Field != "":
		return request, invalid("%s cannot be a JSON %s; see /openapi.yaml", mismatch.Field, mismatch.Value)
	case isMismatch || errors.Is(err, io.EOF):
		return request, invalid(`the body must be a JSON object, such as {"urls": ["https://example.com/"]}`)
	default:
		return request, invalid("%.200s; see /openapi.yaml", strings.TrimPrefix(err.Error(), "json: "))
	}
}

func invalid(format string, args ...any) error { return refuse(http.StatusBadRequest, format, args...) }

// check refuses what goes beyond the bounds, so that a client is never given less than it thinks.
func (r *crawlRequest) check(b *Bounds, pace *crawler.Config) error {
	leastDelay := *cmp.Or(pace.Delay, new(crawler.DefaultDelay))
	mostDelay := max(leastDelay, cmp.Or(pace.MaxWait, crawler.DefaultMaxWait))
	hasLogin := func(typed string) bool {
		_, credentials, _ := weburl.ParseTyped(typed)
		return credentials != nil
	}
	delay, err := time.ParseDuration(cmp.Or(r.Delay, leastDelay.String()))
	switch {
	case slices.ContainsFunc(r.URLs, hasLogin):
		return invalid("urls: the service stores its jobs, so a URL cannot hold a user name or password")
	case err != nil:
		return invalid(`delay must be a time with its unit, such as "2s"`)
	case delay < leastDelay:
		return invalid("delay cannot be less than the service's %s", leastDelay)
	case delay > mostDelay:
		return invalid("delay cannot be more than the service's max-wait of %s", mostDelay)
	case r.MaxPages != nil && *r.MaxPages < 1:
		return invalid("max_pages must be 1 or more")
	case r.MaxPages != nil && b.MaxPages > 0 && *r.MaxPages > b.MaxPages:
		return invalid("max_pages cannot be more than the service's %d", b.MaxPages)
	case r.MaxDepth != nil && b.MaxDepth != nil && *r.MaxDepth > *b.MaxDepth:
		return invalid("max_depth cannot be more than the service's %d", *b.MaxDepth)
	case r.CheckExternal && !b.CheckExternal:
		return invalid("check_external needs a service that was started with --check-external")
	default:
		return nil
	}
}

// job applies the bounds again, as they may have been tightened since the request was checked.
func (r *crawlRequest) job(b *Bounds) crawler.Job {
	job := crawler.Job{
		URLs: r.URLs, Include: r.Include, Exclude: slices.Concat(r.Exclude, b.Exclude), MaxDepth: cmp.Or(r.MaxDepth, b.MaxDepth), MaxPages: b.MaxPages,
		Name:     "service/" + r.Name, // or a job could abandon the run of a "politely crawl" in the same store
		NoAssets: r.NoAssets || b.NoAssets, CheckExternal: r.CheckExternal && b.CheckExternal, KeepText: !r.NoText, Full: r.Full,
	}
	job.Delay, _ = time.ParseDuration(r.Delay) // it has been checked, or is empty
	if r.MaxPages != nil {
		job.MaxPages = min(*r.MaxPages, cmp.Or(b.MaxPages, *r.MaxPages))
	}
	if b.MaxDepth != nil {
		job.MaxDepth = new(min(*job.MaxDepth, *b.MaxDepth))
	}
	return job
}

// inRequest words the crawler's complaint for a client.
func inRequest(err error) error {
	if bad, ok := errors.AsType[*crawler.ConfigError](err); ok {
		return invalid("%s: %v", strings.ReplaceAll(strings.ToLower(bad.Field), "max", "max_"), bad.Err)
	}
	return err
}
