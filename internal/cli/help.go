package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/politely/politely/internal/option"
)

const (
	helpWidth  = 80
	helpIndent = 28 // where a flag's description starts
	// A command with no more flags than this lists them under one heading.
	fewFlags = 10

	headingKey    = "heading" // of a flag's annotation
	commonHeading = "Common flags"
)

// commonFlags come first, after those that are a command's own.
var commonFlags = []string{
	"listen", "max-pages", "max-depth", "exclude", "pace", "delay", "render", "as", "report", "fail-on", "state", "config",
}

var headings = [...]string{
	option.Scope:   "What to crawl",
	option.Pace:    "Pace",
	option.Network: "Network",
	option.Output:  "Output",
	option.Audit:   "Audit",
	option.Storage: "Storage",
	option.Runs:    "Runs",
	option.Alerts:  "Alerts",
	option.Service: "Jobs",
	option.General: "Log and help",
}

// usage is cobra's, but for the flags, which it groups.
func usage(command *cobra.Command) error {
	var text strings.Builder
	if command.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "Usage:\n  %s COMMAND\n", command.CommandPath())
	} else {
		fmt.Fprintf(&text, "Usage:\n  %s\n", command.UseLine())
	}
	if command.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", command.Example)
	}
	writeCommands(&text, command)
	writeFlags(&text, command.Flags())
	if command.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "\nEach command has its own help: %s COMMAND --help\n", command.CommandPath())
	}
	_, err := fmt.Fprint(command.OutOrStderr(), text.String())
	return err
}

// addCommands lists them in the help under a heading.
func addCommands(parent *cobra.Command, heading string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: heading, Title: heading})
	for _, command := range commands {
		command.GroupID = heading
	}
	parent.AddCommand(commands...)
}

func writeCommands(text *strings.Builder, parent *cobra.Command) {
	const indent = 14
	ungrouped := &cobra.Group{Title: "Commands"}
	if len(parent.Groups()) > 0 {
		ungrouped.Title = "Other"
	}
	for _, group := range append(slices.Clone(parent.Groups()), ungrouped) {
		var entries []string
		for _, command := range parent.Commands() {
			if command.GroupID == group.ID && command.IsAvailableCommand() {
				entries = append(entries, helpEntry(command.Name(), command.Short, indent))
			}
		}
		writeSection(text, group.Title, entries)
	}
}

func writeFlags(text *strings.Builder, flags *pflag.FlagSet) {
	var shown []*pflag.Flag
	flags.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			shown = append(shown, flag)
		}
	})
	slices.SortStableFunc(shown, func(a, b *pflag.Flag) int { return rankOf(a) - rankOf(b) })
	entries := map[string][]string{}
	for _, flag := range shown {
		heading := headingOf(flag)
		if len(shown) <= fewFlags {
			heading = "Flags"
		}
		entries[heading] = append(entries[heading], describeFlag(flag))
	}
	for _, heading := range slices.Concat([]string{"Flags", commonHeading}, headings[:]) {
		writeSection(text, heading, entries[heading])
	}
}

// rankOf puts a command's own flags first, and then the common ones in their order.
func rankOf(flag *pflag.Flag) int {
	if headingOf(flag) != commonHeading {
		return len(commonFlags)
	}
	if flag.Annotations[headingKey] == nil {
		return -1
	}
	return slices.Index(commonFlags, flag.Name)
}

func headingOf(flag *pflag.Flag) string {
	heading := flag.Annotations[headingKey]
	switch {
	case flag.Name == "help":
		return headings[option.General]
	case heading == nil || slices.Contains(commonFlags, flag.Name):
		return commonHeading
	default:
		return heading[0]
	}
}

func describeFlag(flag *pflag.Flag) string {
	name, description := "--"+flag.Name, flag.Usage
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	if flag.Value.Type() != "bool" {
		name += " " + flag.Value.Type()
		if flag.DefValue != "" {
			description += " (default " + flag.DefValue + ")"
		}
	}
	return helpEntry(name, description, helpIndent)
}

// helpEntry wraps a description that starts at the indent, below its name if that is too long.
func helpEntry(name, description string, indent int) string {
	lines := []string{"  " + name}
	if len(lines[0])+2 > indent {
		lines = append(lines, "")
	}
	for word := range strings.FieldsSeq(description) {
		if len(lines[len(lines)-1])+1+len(word) > helpWidth {
			lines = append(lines, "")
		}
		last := &lines[len(lines)-1]
		*last = fmt.Sprintf("%-*s %s", indent-1, *last, word)
	}
	return strings.Join(lines, "\n")
}

func writeSection(text *strings.Builder, heading string, entries []string) {
	if len(entries) > 0 {
		fmt.Fprintf(text, "\n%s:\n%s\n", heading, strings.Join(entries, "\n"))
	}
}
