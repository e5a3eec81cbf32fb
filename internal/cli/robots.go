package cli

import (
	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/workbench"
	"github.com/politely/politely/robots"
)

func (p *Process) robotsCommand() *cobra.Command {
	return group("robots", "Test, lint, compare and write robots.txt files",
		p.robotsTestCommand(), p.robotsLintCommand(), p.robotsAgentsCommand(), p.robotsDiffCommand(), p.robotsNewCommand())
}

// A viewpoint is who reads a file, and how.
type viewpoint struct {
	agent   string
	reading robots.Reading
}

func chooseViewpoint(command *cobra.Command) *viewpoint {
	v := new(viewpoint)
	command.Flags().SortFlags = false
	addFlag(command.Flags(), "agent", agentValue(&v.agent), "the crawler to judge for")
	var name string
	choice := choiceValue(&name, "google", "cautious")
	addFlag(command.Flags(), "reading", newValue(choice.kind, choice.text, func(text string) error {
		err := choice.Set(text)
		if v.reading = robots.Cautious; name == "google" {
			v.reading = robots.Google
		}
		return err
	}), "as Google reads the file, or as politely's crawler does")
	return v
}

func (v *viewpoint) tester(source *robotsSource) *workbench.Tester {
	return workbench.NewTester(source.as(v.reading), v.agent, v.reading)
}
