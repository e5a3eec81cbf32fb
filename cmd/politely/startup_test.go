//go:build unix

package main

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every command pays for what packages do as they are initialised.
func TestNoPackageOfOursAllocatesMuchAtTheStart(t *testing.T) {
	t.Parallel()
	command := politely(t, t.TempDir(), "--version")
	command.Env = append(command.Environ(), "GODEBUG=inittrace=1")
	trace, err := command.CombinedOutput()
	require.NoError(t, err)
	lines := regexp.MustCompile(`init (\S+/politely/\S+) .* (\d+) bytes`).FindAllStringSubmatch(string(trace), -1)
	require.NotEmpty(t, lines)
	for _, line := range lines {
		bytes, err := strconv.Atoi(line[2])
		require.NoError(t, err)
		assert.Less(t, bytes, 1<<20, line[1])
	}
}
