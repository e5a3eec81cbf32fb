package server

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	jobs                   *jobs
	handler                http.Handler
	requests               *prometheus.CounterVec
	jobsByState, byOutcome *prometheus.Desc
}

func newMetrics(jobs *jobs) *metrics {
	registry := prometheus.NewRegistry()
	m := &metrics{
		jobs: jobs, handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests:    prometheus.NewCounterVec(prometheus.CounterOpts{Name: "politely_http_requests_total", Help: "Requests to the service."}, []string{"route", "code"}),
		jobsByState: prometheus.NewDesc("politely_jobs", "Jobs that are kept, by state.", []string{"state"}, nil),
		byOutcome:   prometheus.NewDesc("politely_job_urls", "URLs in scope of the jobs that are kept, by outcome.", []string{"outcome"}, nil),
	}
	registry.MustRegister(m, m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) count(route string, status int) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request) error {
	m.handler.ServeHTTP(w, r)
	return nil
}

func (m *metrics) Describe(out chan<- *prometheus.Desc) {
	out <- m.jobsByState
	out <- m.byOutcome
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	states, outcomes := map[state]int{queued: 0, running: 0, done: 0, interrupted: 0, failed: 0, cancelled: 0}, map[string]int{}
	for _, r := range m.jobs.snapshot() {
		states[r.State]++
		outcomes["queued"] += r.Counts.Queued
		outcomes["fetched"] += r.Counts.Fetched
		outcomes["disallowed"] += r.Counts.Disallowed
		outcomes["failed"] += r.Counts.Failed
		outcomes["skipped"] += r.Counts.Skipped
	}
	for state, n := range states {
		out <- prometheus.MustNewConstMetric(m.jobsByState, prometheus.GaugeValue, float64(n), string(state))
	}
	for outcome, n := range outcomes {
		out <- prometheus.MustNewConstMetric(m.byOutcome, prometheus.GaugeValue, float64(n), outcome)
	}
}
