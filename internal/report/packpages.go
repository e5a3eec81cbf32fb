package report

import (
	"context"
	"errors"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/idna"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/columns"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// Each part of the data ends at a count, or when the pack is filled to a percentage. They are packed in this order.
const (
	maxPackedPages    = 150_000
	pagesEndAt        = 60
	maxPackedFindings = 500_000
	maxPackedPlaces   = 3_000_000
	findingsEndAt     = 90
	maxPackedChanges  = 200_000
	changesEndAt      = 95
	maxPackedLinks    = 10_000_000
	linksEndAt        = 100

	maxPackedRunes = 500 // of a text that is no URL
)

// A packer puts a run and its audit in a pack. It numbers the URLs: first those
// of the page table, and then any others as they are mentioned.
type packer struct {
	*pack
	audit    *audit.Audit
	run      storage.Reader
	overview *overview

	numberByURL   map[uint64]int
	numberByID    []uint32 // one more than the number, so that 0 is none
	onlyIDsToCome bool     // see forgetURLs
	urls          int
	fetched       []queue.ID // the table's pages that may have links

	otherURL, otherStatus, otherResult, otherRedirect, otherIsExternal *packColumn

	pagesByOrigin                        map[string]int
	blockedForUs, blockedForSearchEngine map[robotsLine]int
}

type robotsLine struct {
	origin string
	number int
}

func newPacker(a *audit.Audit, o *overview) *packer {
	p := newPack()
	return &packer{
		pack: p, audit: a, run: a.Run(), overview: o,
		numberByURL: map[uint64]int{}, numberByID: make([]uint32, a.Run().Run().Counts.URLs+1),
		otherURL: p.column("other.url"), otherStatus: p.column("other.status"), otherResult: p.column("other.result"),
		otherRedirect: p.column("other.redirect"), otherIsExternal: p.column("other.external"),
		pagesByOrigin: map[string]int{}, blockedForUs: map[robotsLine]int{}, blockedForSearchEngine: map[robotsLine]int{},
	}
}

// A tableColumn describes a column of the export to the page's script.
type tableColumn struct {
	Name    string `json:"name"`
	Numeric bool   `json:"numeric"`
}

// pageColumns are the packed columns of the page table.
type pageColumns struct {
	exported                         []columns.Column
	cells, facets                    []*packColumn
	id, parent, blockedBy, allowedBy *packColumn
}

func (p *packer) newPageColumns() *pageColumns {
	c := &pageColumns{
		exported: PageColumns(p.run),
		id:       p.column("row.id"), parent: p.column("row.parent"),
		blockedBy: p.column("row.blocked_by"), allowedBy: p.column("row.allowed_by"),
	}
	for _, column := range c.exported {
		c.cells = append(c.cells, p.column("page."+column.Name))
		p.overview.Columns = append(p.overview.Columns, tableColumn{Name: column.Name})
	}
	for _, f := range p.overview.Facets {
		c.facets = append(c.facets, p.column("facet."+f.Name))
	}
	return c
}

// packPages packs the page table, and counts every URL for the charts.
func (p *packer) packPages(ctx context.Context) error {
	rows, err := newPageRows(ctx, p.run, p.audit.LinkGraph().ByID, p.audit.Settings().Agent)
	if err != nil {
		return err
	}
	table := p.newPageColumns()
	for page, err := range p.audit.Pages(ctx) {
		if err != nil {
			return err
		}
		row, err := rows.of(ctx, page.Record)
		if err != nil {
			return err
		}
		hasRoom := p.urls < maxPackedPages && !p.isFilledTo(pagesEndAt)
		p.countPage(page)
		for i, f := range p.overview.Facets {
			bucket := f.count(page, row)
			if hasRoom {
				table.facets[i].addNumber(bucket)
			}
		}
		if !hasRoom {
			p.overview.LeftOut.URLs++
			continue
		}
		verdict, err := rows.engine.Verdict(ctx, page.URL)
		if err != nil {
			return err
		}
		if !verdict.Allowed {
			verdict.Line = 0
		}
		table.allowedBy.addNumber(verdict.Line)
		table.parent.addDelta(int(rows.graph.Parent(page.ID)))
		p.packRow(table, page, row)
	}
	return nil
}

func (p *packer) countPage(page *audit.PageResult) {
	origin := weburl.Origin(page.URL)
	if page.Outcome == storage.Disallowed {
		p.blockedForUs[robotsLine{origin, page.RobotsLine}]++
	}
	if page.BlockedBy != 0 {
		p.blockedForSearchEngine[robotsLine{origin, page.BlockedBy}]++
	}
	if page.IsAsset() {
		p.overview.Assets++
	} else {
		p.pagesByOrigin[origin]++
	}
}

func (p *packer) packRow(table *pageColumns, page *audit.PageResult, row *columns.Row) {
	p.giveNumber(page.Record)
	if page.Outcome == storage.Fetched {
		p.fetched = append(p.fetched, page.ID)
	}
	table.id.addDelta(int(page.ID))
	table.blockedBy.addNumber(page.BlockedBy)
	for i, column := range table.exported {
		cell := column.Cell(row)
		if cell.Type == columns.Integer || cell.Type == columns.Decimal {
			p.overview.Columns[i].Numeric = true
		}
		table.cells[i].addCell(&cell)
	}
}

// mainOrigin returns the origin with the most pages. The report leaves it out of URLs.
func (p *packer) mainOrigin() (main string) {
	for origin, pages := range p.pagesByOrigin {
		most := p.pagesByOrigin[main]
		if pages > most || pages == most && origin < main {
			main = origin
		}
	}
	return main
}

func (p *packer) unicodeLabels() map[string]string {
	labels := map[string]string{}
	for origin := range p.pagesByOrigin {
		for label := range strings.SplitSeq(weburl.Host(origin+"/"), ".") {
			if written, err := idna.Display.ToUnicode(label); err == nil && written != label {
				labels[label] = written
			}
		}
	}
	return labels
}

func (p *packer) giveNumber(record *storage.Record) int {
	number := p.urls
	p.urls++
	if !p.onlyIDsToCome {
		p.numberByURL[xxh3.HashString(record.URL)] = number
	}
	p.numberByID[record.ID] = uint32(number + 1)
	return number
}

// forgetURLs is for when only IDs are left to number. The many targets of links then neither
// grow nor search a large map. A sitemap alone can share its URL with another record.
func (p *packer) forgetURLs() {
	ofSitemaps := map[uint64]int{}
	for _, file := range p.audit.Sitemaps() {
		hash := xxh3.HashString(file.URL)
		if number, ok := p.numberByURL[hash]; ok {
			ofSitemaps[hash] = number
		}
	}
	p.numberByURL = ofSitemaps
	p.onlyIDsToCome = true
}

// numberOfURL also takes a URL that the run does not know, such as that of robots.txt.
func (p *packer) numberOfURL(ctx context.Context, url string) (int, error) {
	if number, ok := p.numberByURL[xxh3.HashString(url)]; ok {
		return number, nil
	}
	record, err := p.run.Find(ctx, url)
	if errors.Is(err, storage.ErrNotFound) {
		return p.numberOfRecord(&storage.Record{URL: url}), nil
	}
	return p.numberOfRecord(&record), err
}

// numberIDs gives numbers to URLs that have none. The IDs must rise.
func (p *packer) numberIDs(ctx context.Context, ids []queue.ID) error {
	for record, err := range p.run.RecordsOf(ctx, ids) {
		if err != nil {
			return err
		}
		p.numberOfRecord(record)
	}
	return nil
}

// numberOfRecord packs what little the report shows of a URL outside the page table.
func (p *packer) numberOfRecord(record *storage.Record) int {
	if number, ok := p.numberByURL[xxh3.HashString(record.URL)]; ok {
		p.numberByID[record.ID] = uint32(number + 1)
		return number
	}
	p.otherURL.addText(record.URL)
	p.otherStatus.addNumber(record.Status)
	p.otherResult.addText(record.Reason.String())
	p.otherRedirect.addText(record.RedirectTo)
	p.otherIsExternal.addFlag(record.External)
	return p.giveNumber(record)
}
