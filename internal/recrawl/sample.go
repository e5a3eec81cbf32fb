package recrawl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

const (
	// A site with more templates has the rest counted as one.
	maxTemplates = 1 << 16
	// One silent change may be a noisy page. This many more of its template are asked, to tell.
	widerSample = 8
	// Each run asks for a page of the templates that have none in turn, up to this many or this share of the pages.
	leastProbes, pagesPerProbe = 8, 60
	// Below this many sampled pages, a site cannot be judged as a whole.
	leastSiteSample = 3
)

// samples holds what the URLs that were asked without a sign show of their templates and sites.
type samples struct {
	templates []template // the first stands for the URLs that have none
	byKey     map[uint32]uint32
	sites     map[string]*site
}

// A template is the URLs of one host that have the same role, URL pattern and layout.
type template struct {
	site    *site
	example string
	isPages bool
	size    int

	sampled, silent int
	probes          int // of the sampled, those that were not in turn
	// suspects are the carried URLs that changed silently in the last run.
	suspects []queue.ID
	// The carried URL that was asked longest ago and its age, and the age of the one that was asked last.
	oldest               queue.ID
	oldestAge, newestAge int

	isDistrusted bool
	wanted       int // further probes
}

// A site sums up the page templates of one host.
type site struct {
	pages, sampled, probes int
	// These are of the templates that are in doubt.
	doubtedTemplates, doubtedPages, silent int
	hasDistrusted                          bool
}

func isSample(record *storage.Record) bool {
	return record.Visit.Why.IsUnprompted() && (record.Due == queue.NotDue || record.Due.IsUnprompted()) && isAnswer(&record.Page)
}

// add leaves out external links, each of which comes and goes alone.
func (s *samples) add(record *storage.Record, u *urlState) {
	visit := record.Visit
	if record.Role == queue.RoleExternal || visit.Why == queue.DueNew {
		return
	}
	u.template = s.indexOf(record)
	t := &s.templates[u.template]
	t.size++
	if isSample(record) {
		t.sampled++
		if visit.Silent {
			t.silent++
		}
	}
	if visit.Why == queue.DueAsSample {
		t.probes++
	}
	if record.Carried == 0 {
		return
	}
	if visit.Silent {
		t.suspects = append(t.suspects, record.ID)
	}
	if t.oldest == 0 || record.Carried < t.newestAge {
		t.newestAge = record.Carried
	}
	if record.Carried > t.oldestAge {
		t.oldest, t.oldestAge = record.ID, record.Carried
	}
}

func (s *samples) indexOf(record *storage.Record) uint32 {
	if s.byKey == nil {
		s.byKey = map[uint32]uint32{}
		s.sites = map[string]*site{}
		s.templates = []template{{site: new(site)}}
	}
	key := record.Visit.Template
	if s.byKey[key] == 0 && len(s.templates) >= maxTemplates {
		key = uint32(record.Role)
	}
	if s.byKey[key] == 0 {
		host := weburl.Host(record.URL)
		if s.sites[host] == nil {
			s.sites[strings.Clone(host)] = new(site)
		}
		s.byKey[key] = uint32(len(s.templates))
		s.templates = append(s.templates, template{
			site: s.sites[host], example: strings.Clone(record.URL), isPages: record.Role == queue.RolePage,
		})
	}
	return s.byKey[key]
}

// isInDoubt allows a large sample a few silent changes, or some comment would have every run ask for all.
func (t *template) isInDoubt() bool { return t.silent > 0 && 100*t.silent >= t.sampled }

func (t *template) hasFailed() bool { return t.isInDoubt() && t.silent >= 2 }

func (s *site) add(t *template) {
	s.pages += t.size
	s.sampled += t.sampled
	s.probes += t.probes
	s.hasDistrusted = s.hasDistrusted || t.hasFailed()
	if t.isInDoubt() {
		s.doubtedTemplates++
		s.doubtedPages += t.size
		s.silent += t.silent
	}
}

// hasFailed reports silent changes in several templates, which have most of the pages or of the sample.
func (s *site) hasFailed() bool {
	isWidespread := 2*s.doubtedPages > s.pages || 2*s.silent > s.sampled
	return s.doubtedTemplates >= 2 && s.silent >= leastSiteSample && isWidespread
}

func (r *review) judgeSamples() {
	templates := r.samples.templates
	if len(templates) == 0 {
		return
	}
	var unsampled []*template
	for i := range templates {
		if t := &templates[i]; t.isPages {
			t.site.add(t)
			if t.sampled == 0 && t.probes == 0 && t.oldest != 0 {
				unsampled = append(unsampled, t)
			}
		}
	}
	for i := range templates {
		t := &templates[i]
		t.isDistrusted = t.hasFailed() || t.isPages && t.site.hasFailed()
		if t.isInDoubt() {
			t.wanted = widerSample - t.probes
		}
		r.followUp(t)
	}
	r.probe(unsampled)
	for id := range r.urls {
		u := &r.urls[id]
		t := &templates[u.template]
		switch {
		case !u.is(carried) || u.due != queue.NotDue:
			continue
		case t.isDistrusted:
			u.due = queue.DueDistrusted
		case t.wanted > 0:
			u.due = queue.DueAsSample
			t.wanted--
		}
	}
}

// followUp asks again for the few pages that changed silently in the last run. Those that have changed
// once more are restless, and leave the sample. If many changed, that was an edit to the template.
func (r *review) followUp(t *template) {
	const few = 3
	if len(t.suspects) > max(few, t.size/4) {
		return
	}
	for _, id := range t.suspects {
		r.ask(id, queue.DueRestless)
	}
}

// probe asks for one page of each template that has no sample, first of those that have waited longest.
// Once a template of the site is distrusted, there is no limit to them.
func (r *review) probe(unsampled []*template) {
	slices.SortStableFunc(unsampled, func(a, b *template) int {
		return cmp.Or(cmp.Compare(min(b.size, 2), min(a.size, 2)), cmp.Compare(b.newestAge, a.newestAge), cmp.Compare(b.size, a.size))
	})
	for _, t := range unsampled {
		s := t.site
		isWorthIt := t.size > 1 && s.probes < max(leastProbes, s.pages/pagesPerProbe)
		if isWorthIt || s.hasDistrusted || s.sampled < leastSiteSample {
			r.ask(t.oldest, queue.DueAsSample)
			s.probes++
			s.sampled++
		}
	}
}

// distrusted names a URL of each of the first few templates that are still to be asked for.
func (s *samples) distrusted() (examples []string) {
	const few = 5
	for _, t := range s.templates {
		if t.isDistrusted && t.oldest != 0 && len(examples) < few {
			examples = append(examples, t.example)
		}
	}
	return examples
}
