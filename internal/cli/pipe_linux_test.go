package cli_test

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/cli"
)

// streamInto runs a crawl whose stream goes through a real pipe, which is closed when read returns.
func (n *nights) streamInto(read func(io.Reader)) (code int) {
	reader, writer, err := os.Pipe()
	require.NoError(n, err)
	defer func() { _ = writer.Close() }()
	go func() {
		defer func() { _ = reader.Close() }()
		read(reader)
	}()
	return cli.Run(n.Context(), cli.Process{
		Args: []string{"crawl", n.site.URL, "--stream"}, Getenv: func(name string) string { return n.environment[name] },
		Stdout: writer, Stderr: io.Discard,
	})
}

func TestAReaderThatDiesAfterTheLastWriteGetsEveryPageAgain(t *testing.T) {
	n := newNights(t)
	n.page("/")
	readOneByte := func(pipe io.Reader) { _, _ = pipe.Read(make([]byte, 1)) }
	require.Equal(t, 4, n.streamInto(readOneByte))

	lines := make(chan string, 1)
	readAll := func(pipe io.Reader) {
		text, _ := io.ReadAll(pipe)
		lines <- string(text)
	}
	require.Zero(t, n.streamInto(readAll))
	pages := rows[streamed](t, <-lines)
	require.Len(t, pages, 1)
	assert.NotEmpty(t, pages[0].Text)
	assert.False(t, pages[0].Unchanged)

	require.Zero(t, n.streamInto(readAll))
	assert.True(t, rows[streamed](t, <-lines)[0].Unchanged)
}
