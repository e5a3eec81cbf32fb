package testdb

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// urlVariable may name a server on which the tests can create databases.
const urlVariable = "POLITELY_TEST_POSTGRES"

// shared is the cluster of the tests that are running. The last to end stops it.
var shared struct {
	sync.Mutex
	cluster *Cluster
	users   int
}

// New returns the URL of an empty database that lasts as long as the test.
func New(tb testing.TB) string {
	tb.Helper()
	server := os.Getenv(urlVariable)
	if server == "" {
		server = sharedCluster(tb)
	}
	name := "test_" + strings.ToLower(rand.Text())
	Exec(tb, server, "create database "+name)
	tb.Cleanup(func() { Exec(tb, server, "drop database "+name+" with (force)") })
	u, err := url.Parse(server)
	require.NoError(tb, err)
	u.Path = "/" + name
	return u.String()
}

func sharedCluster(tb testing.TB) string {
	tb.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.users == 0 {
		shared.cluster = start(tb, "fsync=off", "max_connections=300")
	}
	shared.users++
	tb.Cleanup(func() {
		shared.Lock()
		defer shared.Unlock()
		shared.users--
		if shared.users == 0 {
			require.NoError(tb, shared.cluster.Stop())
		}
	})
	return shared.cluster.URL()
}

// Own returns a cluster that the test may crash.
func Own(tb testing.TB) *Cluster {
	tb.Helper()
	cluster := start(tb, "fsync=off") // the kernel keeps the writes of a server that crashes
	tb.Cleanup(func() { require.NoError(tb, cluster.Stop()) })
	return cluster
}

func start(tb testing.TB, settings ...string) *Cluster {
	tb.Helper()
	cluster, err := StartCluster(settings...)
	if errors.Is(err, ErrNotInstalled) {
		tb.Skipf("%v; install it, or set %s to a server's URL", err, urlVariable)
	}
	require.NoError(tb, err)
	return cluster
}

// Exec runs statements.
func Exec(tb testing.TB, database, sql string) {
	tb.Helper()
	withConnection(tb, database, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

// Query returns the rows of a query that gives one text column.
func Query(tb testing.TB, database, sql string) (values []string) {
	tb.Helper()
	withConnection(tb, database, func(ctx context.Context, conn *pgx.Conn) (err error) {
		rows, _ := conn.Query(ctx, sql) // the rows hold the error
		values, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	return values
}

func withConnection(tb testing.TB, database string, use func(context.Context, *pgx.Conn) error) {
	tb.Helper()
	ctx := context.WithoutCancel(tb.Context()) // it is also used while cleaning up
	conn, err := pgx.Connect(ctx, database)
	require.NoError(tb, err)
	require.NoError(tb, errors.Join(use(ctx, conn), conn.Close(ctx)))
}
