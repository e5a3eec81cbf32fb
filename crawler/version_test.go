package crawler

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheVersionIsWhateverTheBuildRecords(t *testing.T) {
	unversioned, other := debug.Module{Path: module, Version: "(devel)"}, debug.Module{Path: "example.com/app", Version: "v9.0.0"}
	commit := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef0123"}, {Key: "vcs.modified", Value: "true"}}
	for want, build := range map[string]*debug.BuildInfo{
		"0.2.0":                  {Main: debug.Module{Path: module, Version: "v0.2.0"}, Settings: commit},
		"0.1.0":                  {Main: other, Deps: []*debug.Module{{Path: module, Version: "v0.1.0"}}, Settings: commit},
		"dev-0123456789ab+dirty": {Main: unversioned, Settings: commit},
		"dev":                    {Main: other, Deps: []*debug.Module{&unversioned}, Settings: commit},
	} {
		assert.Equal(t, want, versionOf(build))
	}
}
