//go:build !linux

package cli

import "io"

// pipeState knows of no pipe, as only Linux tells a writer what is still unread.
func pipeState(io.Writer) (unread int, isBroken, isPipe bool) { return 0, false, false }
