package frontier

import (
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

// carry gives a result what earlier runs knew of its URL, and follows the links that come with that.
func (f *Frontier) carry(result *storage.Result) {
	if !f.config.Baseline.Carry(result) {
		return
	}
	result.Candidates = f.scope.candidates(&result.Task, result.Page.LastGood, result.Links)
	if result.Page.Reason != storage.ReasonMaxPages {
		return
	}
	for i, candidate := range result.Candidates {
		if candidate.Role == queue.RoleAsset || candidate.Role == queue.RoleExternal { // max-pages would not stop these
			result.Candidates[i] = queue.Candidate{External: candidate.External}
		}
	}
}

// mayPackLinks reports that nothing but the store will read the texts of a page's links, or change the list.
func (f *Frontier) mayPackLinks(task *queue.Task) bool {
	textsAreRead := task.Role == queue.RoleSitemap || f.config.Consumed || f.scope.hasLogin
	mayChange := task.Unlinked > 0 || f.config.Renderer != nil
	return !textsAreRead && !mayChange
}
