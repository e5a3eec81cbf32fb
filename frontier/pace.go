package frontier

import (
	"runtime"

	"github.com/politely/politely/internal/weburl"
)

// autoHosts returns the hosts whose pace is found, by the names under which they are asked.
// Only the start sites are the user's own, so no other host is among them.
func (s *scope) autoHosts() map[string]bool {
	hosts := map[string]bool{}
	if s.config.AutoPace {
		for origin := range s.origins {
			hosts[s.mapping.ServedHost(weburl.Host(origin))] = true
		}
	}
	return hosts
}

// maxWorkers keeps the cores busy with a folder, whatever the pace of real hosts.
func (f *Frontier) maxWorkers(h *host) int {
	if f.isFolder(h) {
		return runtime.GOMAXPROCS(0)
	}
	return h.scheduled.MaxInFlight()
}
