package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/politely/politely/storage"
)

// The schema's version is the number of these that have been applied. A released one must never change.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate changes nothing if the schema is current, so a user who may only read can use it.
func migrate(ctx context.Context, db *pgxpool.Pool) error {
	names, _ := fs.Glob(migrations, "migrations/*.sql") // the pattern is valid
	if version, err := schemaVersion(ctx, db, len(names)); err != nil || version == len(names) {
		return err
	}
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "select pg_advisory_xact_lock(hashtextextended('politely: migrate', 0))"); err != nil {
			return err
		}
		version, err := schemaVersion(ctx, tx, len(names))
		if err == nil && version == 0 {
			_, err = tx.Exec(ctx, `do $$ begin if not exists (select from pg_namespace where nspname = 'politely') then create schema politely; end if; end $$;
				create table politely.migration (version integer primary key, applied timestamptz not null default now())`)
		}
		for ; err == nil && version < len(names); version++ {
			statements, _ := migrations.ReadFile(names[version]) // it was just listed
			_, err = tx.Exec(ctx, fmt.Sprintf("%s;\ninsert into politely.migration values (%d)", statements, version+1))
		}
		return err
	})
}

func schemaVersion(ctx context.Context, db querier, newest int) (int, error) {
	exists, err := one(ctx, db, pgx.RowTo[bool], "select exists (select from pg_tables where schemaname = 'politely' and tablename = 'migration')")
	if err != nil || !exists {
		return 0, err
	}
	version, err := one(ctx, db, pgx.RowTo[int], "select max(version) from politely.migration")
	if version > newest {
		err = fmt.Errorf("%w (schema %d; this one reads %d): upgrade to open it", storage.ErrNewerFormat, version, newest)
	}
	return version, err
}
