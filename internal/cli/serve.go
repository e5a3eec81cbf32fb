package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/server"
)

const tokenVariable = "POLITELY_TOKEN"

func (p *Process) serveCommand() *cobra.Command {
	s := p.newSettings()
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run crawls for other programs, over HTTP",
		Long: `Serve the API that /openapi.yaml describes. Clients send the token in
POLITELY_TOKEN; if that is not set, one is made and printed.

The flags are bounds: a request can slow a crawl down or narrow it, and no more.
After a restart or a crash, unfinished jobs go on.`,
		Example: `  POLITELY_TOKEN=$(openssl rand -hex 16) politely serve --max-pages 10000`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := s.complete(p.Getenv); err != nil {
				return err
			}
			defer s.close()
			s.keepOnly(command.Flags()) // or an option that was meant for "crawl" would apply to every job
			return p.serve(command.Context(), s)
		},
	}
	flags := command.Flags()
	s.exposeGroup(flags, option.Service)
	s.exposeIf(flags, isBound)
	s.exposeIf(flags, func(o option.Option) bool { return o.Group == option.Pace && !isBound(o) })
	s.expose(flags, "user-agent", "ca-file", "browser", "allow-private")
	s.exposeIf(flags, func(o option.Option) bool { return o.Group == option.Audit && !isBound(o) })
	s.expose(flags, storeFlags...)
	s.expose(flags, "lease")
	s.expose(flags, logFlags...)
	flags.Lookup("workers").Usage = "requests in flight for each job"
	flags.Lookup("pace").Usage = "auto lets a job ask for it, on any site that it names"
	flags.Lookup("max-time").Usage = "end a job this long after it starts"
	return command
}

// isBound reports whether the operator limits the jobs with an option.
func isBound(o option.Option) bool {
	return o.Name == "max-time" || o.Request != nil && o.Request.Bounded
}

func (p *Process) serve(ctx context.Context, s *settings) error {
	log := s.logging.newLog(p.Stderr, nil)
	s.crawler.Logger = log
	p.share(log)
	if err := s.completeCrawlerConfig(); err != nil {
		return err
	}
	givenToken := strings.TrimSpace(p.Getenv(tokenVariable))
	config := s.service
	config.Token = cmp.Or(givenToken, rand.Text())
	config.Folder = s.state
	config.Crawler = s.crawler
	config.Bounds = s.pipeline
	service, err := server.New(config)
	if err != nil {
		return s.attribute(err)
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", onLoopback(s.listen))
	if err != nil {
		return errors.Join(usagef("%s: %w", s.source("listen"), err), service.Close())
	}
	log.Info("listening", "url", "http://"+listener.Addr().String())
	if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
		log.Warn("the token crosses the network in the clear; put a proxy with TLS in front")
	}
	if givenToken == "" {
		p.warnf("%s is not set, so the token until this process ends is:\n%s\n", tokenVariable, config.Token)
	}
	return service.Serve(ctx, listener)
}

// onLoopback takes a bare port for one on this machine alone.
func onLoopback(address string) string {
	if !strings.Contains(address, ":") {
		return "127.0.0.1:" + address
	}
	return address
}
