//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/testrows"
	"github.com/politely/politely/internal/dev/testsite"
)

func TestAStreamWaitsForItsReaderAndResumes(t *testing.T) {
	t.Parallel()
	const pages = 300
	site := testsite.New(t, 0, 4).Site().Robots("User-agent: *\nDisallow: /p/299", "/p/299").Otherwise(testsite.Generated{Pages: pages, Words: 2000})
	state, seen := t.TempDir(), map[string]testrows.Page{}
	for _, limit := range []string{"1s", "1m"} {
		command := politely(t, state, "crawl", site.URL, "--stream", "--no-audit", "--delay", "0s", "--per-host", "4", "--max-time", limit)
		out, err := command.StdoutPipe()
		require.NoError(t, err)
		log, err := command.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, command.Start())
		if limit == "1s" { // nobody reads until it has given up
			for lines := bufio.NewScanner(log); lines.Scan(); {
				t.Log(lines.Text())
			}
			assert.Less(t, len(site.Requests()), pages/3)
		}
		for lines := bufio.NewReader(out); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				break
			}
			var row testrows.Page
			require.NoError(t, json.Unmarshal(line, &row))
			seen[row.URL] = row
		}
		assert.Equal(t, limit == "1m", command.Wait() == nil)
	}
	assert.Len(t, seen, pages)
	assert.Equal(t, "disallowed", seen[site.URL+"/p/299"].Outcome)
	assert.True(t, strings.HasPrefix(seen[site.URL+"/p/7"].Text, "Page 7\n"))
}

// A service is a "politely serve" process that made its own token.
type service struct {
	*exec.Cmd
	url, token string
}

func startService(t *testing.T, state string, args ...string) service {
	s := service{Cmd: politely(t, state, append([]string{"serve", "--listen", "0", "--allow-private"}, args...)...)}
	log, err := s.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, s.Start())
	lines := bufio.NewScanner(log)
	for s.token == "" && lines.Scan() {
		s.url += regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text())
		s.token = regexp.MustCompile(`^[A-Z2-7]{26}$`).FindString(lines.Text())
	}
	require.NotEmpty(t, s.token)
	return s
}

func (s service) call(t *testing.T, method, path, body string) (answer struct {
	ID, State string
	Pages     []testrows.Page
	Next      *string
},
) {
	request, err := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.Less(t, response.StatusCode, 300)
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	require.NoError(t, response.Body.Close())
	return answer
}

func TestAJobSurvivesSIGKILL(t *testing.T) {
	t.Parallel()
	testServiceUnderSIGKILL(t)
}

func testServiceUnderSIGKILL(t *testing.T, args ...string) {
	const pages, gap = 300, 3 * time.Millisecond
	site := testsite.New(t, gap, 1).Site().Otherwise(testsite.Generated{Pages: pages, Links: 3, Words: 20})
	state, seen := t.TempDir(), map[string]int{}
	args = append(args, "--delay", gap.String())
	s := startService(t, state, args...)
	crawl := "/v1/crawls/" + s.call(t, http.MethodPost, "/v1/crawls", `{"urls": ["`+site.URL+`"]}`).ID
	for cursor, killAt := new(""), 0; cursor != nil; {
		if len(seen) >= killAt {
			require.NoError(t, s.Process.Kill())
			require.Error(t, s.Wait())
			s, killAt = startService(t, state, args...), len(seen)+100
		}
		answer := s.call(t, http.MethodGet, crawl+"/pages?after="+*cursor, "")
		for _, page := range answer.Pages {
			seen[page.URL]++
		}
		cursor = answer.Next
		time.Sleep(10 * time.Millisecond)
	}
	assert.Len(t, seen, pages)
	for url, times := range seen {
		assert.Equal(t, 1, times, url)
	}
	assert.Equal(t, "done", s.call(t, http.MethodGet, crawl, "").State)
	require.NoError(t, s.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, s.Wait())
}
