package notify

import (
	"slices"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/runstate"
)

// maxBacklog bounds the alerts that wait for one site's webhook.
const maxBacklog = 20

// An alertLog is the site record of what the webhook has been told, or is still
// to be told. It never holds the webhook's URL or secret.
type alertLog struct {
	// Failing says that the last alert was a failure, and Cause of what kind.
	Failing bool   `json:"failing,omitempty"`
	Cause   string `json:"cause,omitempty"`
	// Run is the last run whose findings were told.
	Run string `json:"run,omitempty"`
	// Backlog holds the alerts that are not yet delivered, oldest first.
	Backlog []Alert `json:"backlog,omitempty"`
}

// enter adds an alert if the outcome is news. Entering an outcome again, as each
// process of a shared run does, adds nothing.
func (l *alertLog) enter(o *Outcome, alertOn audit.Severity) {
	switch {
	case o.Failure != nil:
		l.enterFailure(o)
	case o.succeeded():
		l.enterSuccess(o, alertOn)
	}
}

func (l *alertLog) enterFailure(o *Outcome) {
	cause := o.failureCause()
	if !l.Failing || l.Cause != cause {
		l.add(newAlert(Failure, o))
	}
	l.Failing = true
	l.Cause = cause
}

func (l *alertLog) enterSuccess(o *Outcome, alertOn audit.Severity) {
	hasFindings := o.newFindings(alertOn) > 0
	switch {
	case l.Failing && l.Run == o.Run.ID: // a start failed after it had told the findings
		alert := newAlert(Recovery, o)
		alert.New = runstate.FindingCounts{}
		alert.Findings = alert.Findings[:0]
		l.add(alert)
	case l.Failing:
		l.add(newAlert(Recovery, o))
	case hasFindings && l.Run != o.Run.ID:
		l.add(newAlert(NewFindings, o))
	}
	l.Failing = false
	l.Cause = ""
	if hasFindings {
		l.Run = o.Run.ID
	}
}

// add makes room by folding the second alert into the third. The first stays
// as it is, since a receiver may have got it without being able to say so.
func (l *alertLog) add(alert Alert) {
	l.Backlog = append(l.Backlog, alert)
	if len(l.Backlog) > maxBacklog {
		l.Backlog[2].absorb(&l.Backlog[1])
		l.Backlog = slices.Delete(l.Backlog, 1, 2)
	}
}

// removeThrough removes an alert and those before it.
func (l *alertLog) removeThrough(id string) {
	at := slices.IndexFunc(l.Backlog, func(alert Alert) bool { return alert.ID == id })
	l.Backlog = l.Backlog[at+1:]
}
