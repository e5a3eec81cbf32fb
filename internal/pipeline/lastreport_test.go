package pipeline_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/pipeline"
)

func TestTheLastFinishedReportIsKeptUntilTheNextRunFinishes(t *testing.T) {
	r := newRig(t)
	folder := t.TempDir()
	current := filepath.Join(folder, "report.html")
	last := filepath.Join(folder, "last.html")
	night := func(robots string) *pipeline.Result {
		r.site.Robots(robots)
		p := r.newPipeline()
		p.Report = current
		p.LastReport = last
		result, _ := p.Run(t.Context())
		return result
	}
	read := func(path string) string {
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(page)
	}
	const closed = "User-agent: *\nDisallow: /"

	night(closed)
	assert.Empty(t, night(closed).LastReport, "no run has finished yet")
	assert.Empty(t, night("").LastReport)
	finished := read(current)
	for range 2 {
		assert.Equal(t, last, night(closed).LastReport)
		assert.Equal(t, finished, read(last))
		assert.NotEqual(t, finished, read(current))
	}
	assert.Empty(t, night("").LastReport)
	assert.NoFileExists(t, last)
}
