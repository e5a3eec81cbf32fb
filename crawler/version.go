package crawler

import (
	"fmt"
	"runtime/debug"
	"strings"
)

const module = "github.com/politely/politely"

// Version returns this module's version. If the build records none, it is "dev", with the commit if that is known.
func Version() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return "dev"
	}
	return versionOf(build)
}

func versionOf(build *debug.BuildInfo) string {
	for _, m := range append(build.Deps, &build.Main) {
		if m.Path == module && strings.HasPrefix(m.Version, "v") {
			return m.Version[1:]
		}
	}
	version := "dev"
	if build.Main.Path != module { // the commit is another program's
		return version
	}
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			version += fmt.Sprintf("-%.12s", setting.Value)
		}
		if setting.Key == "vcs.modified" && setting.Value == "true" {
			version += "+dirty"
		}
	}
	return version
}
