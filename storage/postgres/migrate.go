package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

// The schema's version is the number of these that have been applied. A released one must never change.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate changes nothing if the schema is current, so a user who may only read can use it.
func migrate(ctx context.Context, db *pgxpool.Pool) error {
	if err := checkEncoding(ctx, db); err != nil {
		return err
	}
	names, _ := fs.Glob(migrations, "migrations/*.sql") // the pattern is valid
	if version, err := schemaVersion(ctx, db, len(names)); err != nil || version == len(names) {
		return err
	}
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error { return upgrade(ctx, tx, names) })
}

const createSchema = `
	do $$ begin if not exists (select from pg_namespace where nspname = 'politely') then create schema politely; end if; end $$;
	create table politely.migration (version integer primary key, applied timestamptz not null default now())`

func upgrade(ctx context.Context, tx pgx.Tx, names []string) error {
	if _, err := tx.Exec(ctx, "select pg_advisory_xact_lock(hashtextextended('politely: migrate', 0))"); err != nil {
		return err
	}
	version, err := schemaVersion(ctx, tx, len(names)) // another process may have been first
	if err != nil {
		return err
	}
	if version == 0 {
		if _, err := tx.Exec(ctx, createSchema); err != nil {
			return err
		}
	}
	hasSpelledKeys := version == 1
	for ; version < len(names); version++ {
		statements, _ := migrations.ReadFile(names[version]) // it was just listed
		if _, err := tx.Exec(ctx, fmt.Sprintf("%s;\ninsert into politely.migration values (%d)", statements, version+1)); err != nil {
			return fmt.Errorf("bringing the schema to version %d: %w", version+1, err)
		}
	}
	if hasSpelledKeys {
		if err := rekeyURLs(ctx, tx); err != nil {
			return fmt.Errorf("indexing URLs by all their spellings: %w", err)
		}
	}
	return saveNames(ctx, tx)
}

// rekeyURLs gives each URL of schema 1 the key that all its spellings share.
// Where a run has several of them, the others keep their own.
func rekeyURLs(ctx context.Context, tx pgx.Tx) error {
	const step = 10_000
	type row struct {
		Ref  int64
		URL  string
		Role queue.Role
	}
	for after := int64(0); ; {
		rows, err := collect(ctx, tx, pgx.RowToStructByPos[row],
			"select ref, url, role from politely.url where ref > $1 and strpos(url, '%') > 0 order by ref limit $2", after, step)
		if err != nil || len(rows) == 0 {
			return err
		}
		var batch pgx.Batch
		for _, r := range rows {
			if key := queue.Key(r.URL, r.Role); key != queue.SpelledKey(r.URL, r.Role) {
				run := runRow{number: int32(r.Ref >> 32)}
				batch.Queue("update politely.url set key = $2 where ref = $1 and not exists (select from politely.url where key = $2)",
					r.Ref, run.urlKey(key))
			}
			after = r.Ref
		}
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}
	}
}

// checkEncoding refuses a database that could not hold every page's text.
func checkEncoding(ctx context.Context, db querier) error {
	encoding, err := one(ctx, db, pgx.RowTo[string], "select current_setting('server_encoding')")
	if err == nil && encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s, but crawled text needs UTF8; "+
			"make a database with: createdb --encoding=UTF8 --template=template0", encoding)
	}
	return err
}

func schemaVersion(ctx context.Context, db querier, newest int) (int, error) {
	exists, err := one(ctx, db, pgx.RowTo[bool],
		"select exists (select from pg_tables where schemaname = 'politely' and tablename = 'migration')")
	if err != nil || !exists {
		return 0, err
	}
	version, err := one(ctx, db, pgx.RowTo[int], "select max(version) from politely.migration")
	if version > newest {
		err = fmt.Errorf("%w (schema %d; this one reads %d): upgrade to open it", storage.ErrNewerFormat, version, newest)
	}
	return version, err
}
