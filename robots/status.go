package robots

// Access is what the answer to a request for robots.txt means for its origin.
type Access uint8

const (
	// Unreachable means that the rules are unknown, so nothing may be fetched.
	Unreachable Access = iota
	// Open means that there is no file, so everything may be fetched.
	Open
	// Ruled means that the body holds the rules.
	Ruled
)

// GoogleRedirectLimit is how many redirects Google follows to a robots.txt. Past it, the origin is [Open].
const GoogleRedirectLimit = 5

// AccessFor interprets the final HTTP status, after redirects, of a request for
// robots.txt. Status 0 stands for no answer at all.
func AccessFor(status int) Access {
	const tooManyRequests = 429
	switch {
	case status/100 == 2:
		return Ruled
	case status/100 == 4 && status != tooManyRequests:
		return Open
	default:
		return Unreachable
	}
}
