// Package robots parses robots.txt files (RFC 9309) and decides which URLs an
// agent may fetch. It does no I/O.
//
// A file can be read in two ways, see [Reading]. Both share one parser and one
// matcher. Matching uses no regular expressions and never backtracks.
//
// Every value in this package is immutable once made, and safe for concurrent use.
package robots
