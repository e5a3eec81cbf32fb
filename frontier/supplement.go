package frontier

import (
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

// prepareToStore adds to a result what later runs will need of it. Only the goroutine that commits calls it.
func (f *Frontier) prepareToStore(result *storage.Result) {
	f.supplement(result)
	f.config.Baseline.Schedule.ReadSigns(result)
	f.config.Baseline.Schedule.DealTurn(result)
	if f.config.Keeper == nil {
		forgetKept(&result.Page)
	}
}

// supplement gives a result what earlier runs knew of its URL, and follows the links that come with that.
func (f *Frontier) supplement(result *storage.Result) {
	if !f.config.Baseline.Supplement(result) {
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
