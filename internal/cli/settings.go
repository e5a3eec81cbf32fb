package cli

import (
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/server"
	"github.com/politely/politely/storage/postgres"
)

// settings hold the value of every option. Each option is a flag in flags,
// whether or not the command offers it, and variables and YAML keys set the same flags.
type settings struct {
	options []option.Option
	flags   *pflag.FlagSet
	sources map[string]string // by option: where its value came from, unless that was a flag

	pipeline pipeline.Settings
	crawler  crawler.Config
	service  server.Config

	list        string
	auditRobots string
	headers     []string
	caFile      string
	browser     string
	stream      bool
	state       string
	storeURL    string
	lease       time.Duration
	listen      string
	logging     logging
	configFile  string
	isDemo      bool

	mentions []checkMention
	readsRun bool // the command audits a stored run

	database *postgres.Store // nil without storeURL
}

// ownOptions declares the options that only the command line has.
func (s *settings) ownOptions() []option.Option {
	return []option.Option{
		{
			Name: "list", Group: option.Scope, Before: "include",
			Help:  "more start URLs: lines, CSV, xlsx or a sitemap; - for standard input",
			Value: option.Text(&s.list, "FILE", ""),
		},
		{
			Name: "audit-robots", Group: option.Scope, Before: "include", Help: "judge by this robots.txt; the crawl obeys the served one",
			Value: option.Text(&s.auditRobots, "FILE", ""),
		},
		{
			Name: "header", Group: option.Network, Before: "allow-private",
			Help:  "send to the start URLs' sites only; never stored; repeatable",
			Value: option.List(&s.headers, "'Name: value'"),
		},
		{
			Name: "ca-file", Group: option.Network, Before: "allow-private",
			Help:  "also trust the certificate authorities in this PEM file",
			Value: option.Text(&s.caFile, "FILE", ""),
		},
		{
			Name: "browser", Group: option.Scope, Before: "render-post",
			Help:  "the Chromium or Chrome to render with; otherwise found on PATH",
			Value: option.Text(&s.browser, "FILE", ""),
		},
		{
			Name: "stream", Group: option.Output, Before: "report",
			Help:  "print each page as a JSON line, with its text, as it is crawled",
			Value: option.Switch(&s.stream),
		},
		{
			Name: "state", Group: option.Storage, Help: "folder that holds the runs",
			Value: option.Text(&s.state, "DIR", "politely-data"),
		},
		{
			Name: "store", Group: option.Storage, Help: "keep the runs in PostgreSQL instead: postgres://user@host/database",
			Value: option.Text(&s.storeURL, "URL", ""),
		},
		{
			Name: "lease", Group: option.Storage, Help: "with --store, how long a dead process keeps its hosts",
			Value: option.Duration(&s.lease, postgres.DefaultLease, time.Second),
		},
		{
			Name: "listen", Group: option.Service, Help: "where to serve; a bare port is on loopback",
			Value: option.Text(&s.listen, "ADDRESS", "127.0.0.1:8080"),
		},
		{
			Name: "max-jobs", Group: option.Service, Help: "jobs that run at once",
			Value: option.Count(&s.service.MaxRunning, 100),
		},
		{
			Name: "max-queued", Group: option.Service, Help: "jobs that may wait",
			Value: option.Count(&s.service.MaxQueued, 1000),
		},
		{
			Name: "keep-for", Group: option.Service, Help: "delete a job and its results this long after its end",
			Value: option.Duration(&s.service.KeepFor, 14*24*time.Hour, time.Second),
		},
		{
			Name: "keep-jobs", Group: option.Service, Help: "ended jobs that are kept at most",
			Value: option.Count(&s.service.KeepJobs, 1000),
		},
		{
			Name: "log-format", Group: option.General, Help: "how to write the log",
			Value: option.Choice(&s.logging.format, textLog, jsonLog),
		},
		{
			Name: "config", Group: option.General, Help: "read settings from a YAML file",
			Value: option.Text(&s.configFile, "FILE", ""),
		},
		{
			Name: "verbose", Group: option.General, Help: "log every request",
			Value: option.Switch(&s.logging.verbose),
		},
		{
			Name: "quiet", Group: option.General, Help: "print nothing but warnings, unless there is news",
			Value: option.Switch(&s.logging.quiet),
		},
	}
}

// defaultSettings gives every option its default.
func defaultSettings() *settings {
	s := &settings{flags: pflag.NewFlagSet("", pflag.ContinueOnError), sources: map[string]string{}}
	s.options = option.Arrange(s.pipeline.Options(), s.crawler.Options(), s.ownOptions())
	for _, o := range s.options {
		addFlag(s.flags, o.Name, o.Value, o.Help)
		s.flags.Lookup(o.Name).Annotations = map[string][]string{headingKey: {headings[o.Group]}}
	}
	s.flags.Lookup("urls").Hidden = true // on the command line, they are arguments
	return s
}

func (p *Process) newSettings() *settings {
	s := defaultSettings()
	s.crawler.Backoff = p.Backoff
	s.pipeline.Webhook.Backoff = p.Backoff
	return s
}

// addFlag also gives the value's field its default.
func addFlag(flags *pflag.FlagSet, name string, value *option.Value, help string) {
	value.Reset()
	flag := flags.VarPF(value, name, "", help)
	if value.Type() == "bool" {
		flag.NoOptDefVal = "true"
	}
}

// expose offers options as flags of a command, which lists them in this order.
func (s *settings) expose(flags *pflag.FlagSet, names ...string) {
	flags.SortFlags = false
	for _, name := range names {
		flags.AddFlag(s.flags.Lookup(name))
	}
}

// exposeIf offers the options that are wanted, in their usual order.
func (s *settings) exposeIf(flags *pflag.FlagSet, wanted func(option.Option) bool) {
	for _, o := range s.options {
		if wanted(o) {
			s.expose(flags, o.Name)
		}
	}
}

func (s *settings) exposeGroup(flags *pflag.FlagSet, group option.Group) {
	s.exposeIf(flags, func(o option.Option) bool { return o.Group == group })
}

// keepOnly forgets what variables and the file said of the options that are not among a command's flags.
func (s *settings) keepOnly(flags *pflag.FlagSet) {
	for _, o := range s.options {
		if flags.Lookup(o.Name) == nil {
			o.Value.Reset()
		}
	}
}

func (s *settings) option(name string) (option.Option, bool) {
	at := slices.IndexFunc(s.options, func(o option.Option) bool { return o.Name == name })
	if at < 0 {
		return option.Option{}, false
	}
	return s.options[at], true
}

// takeURLs lets arguments replace the start URLs of every other source.
func (s *settings) takeURLs(urls []string) {
	if len(urls) == 0 {
		return
	}
	s.pipeline.Job.URLs = append(s.pipeline.Job.URLs, urls...)
	s.flags.Lookup("urls").Changed = true
	s.flags.Lookup("list").Changed = true
}

// source names an option as the user gave it, for an error message.
func (s *settings) source(name string) string {
	if source, ok := s.sources[name]; ok {
		return source
	}
	if name == "folder" {
		return "folder"
	}
	if name == "urls" {
		return "start URL"
	}
	return "--" + name
}
