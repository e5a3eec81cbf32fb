package report

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"time"

	"github.com/politely/politely/crawler/audit"
)

//go:embed page/report.html
var pageTemplate string

// A page is what the HTML template shows. All else is drawn by the script, from the pack.
type page struct {
	*Summary
	Style   template.CSS
	Script  template.JS
	Policy  string
	LeftOut []string
}

// WriteHTML writes one self-contained file. The comparison must still be open.
func (s *Summary) WriteHTML(ctx context.Context, out io.Writer) error {
	packer := newPacker(s.audit, s.newOverview())
	if err := packer.packAll(ctx, s); err != nil {
		return err
	}
	script := pageScript()
	p := &page{
		Summary: s, Style: template.CSS(pageStyle()), Script: template.JS(script),
		Policy: contentSecurityPolicy(script), LeftOut: packer.overview.LeftOut.Sentences(),
	}
	functions := template.FuncMap{
		"site": SiteName, "text": Plain, "number": thousands, "duration": shortDuration,
		"clock": func(t time.Time) string { return t.UTC().Format("2 January, 15:04:05 UTC") },
	}
	parsed, err := template.New("").Funcs(functions).Parse(pageTemplate)
	if err != nil {
		return err
	}
	if err := parsed.ExecuteTemplate(out, "before the data", p); err != nil {
		return err
	}
	if err := packer.writeHTML(out); err != nil {
		return err
	}
	return parsed.ExecuteTemplate(out, "after the data", p)
}

// packAll goes from what matters most to what matters least, as the pack may fill up.
func (p *packer) packAll(ctx context.Context, s *Summary) (err error) {
	o := p.overview
	if err := p.packPages(ctx); err != nil {
		return err
	}
	o.Origin = p.mainOrigin()
	o.UnicodeLabels = p.unicodeLabels()
	p.describeSitemaps()
	if err := p.describeRobots(ctx); err != nil {
		return err
	}
	o.Hosts, o.LeftOut.Hosts, err = busiestHosts(ctx, p.run)
	if err != nil {
		return err
	}
	if err := p.packFindings(ctx, s); err != nil {
		return err
	}
	if err := p.packChanges(ctx, s); err != nil {
		return err
	}
	if err := p.packLinks(ctx); err != nil {
		return err
	}
	encoded, err := json.Marshal(o)
	p.column("overview").addText(string(encoded))
	return err
}

// CausesWithoutScript returns the causes that a reader sees if the script cannot run.
func (p *page) CausesWithoutScript() []*audit.Cause {
	const most = 100
	return p.Causes[:min(len(p.Causes), most)]
}

// contentSecurityPolicy lets only our own script run and nothing load, whatever crawled text may hold.
func contentSecurityPolicy(script string) string {
	hash := sha256.Sum256([]byte(script))
	source := "'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	return "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src " + source
}
