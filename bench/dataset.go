package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenondb/tenon/internal/types"
)

// dataset is a directory of files, one for each table, that DuckDB generates.
type dataset struct {
	name       string
	format     string   // csv or parquet: also the files' extension
	statements []string // that create the tables
	tables     []string // to write out; nil means all
}

// directoryName changes whenever the recipe does, so that stale data is never used.
func (d dataset) directoryName() string {
	recipe := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", d.format, d.statements, d.tables))
	return fmt.Sprintf("%s-%x", d.name, recipe[:4])
}

// generate returns the data's directory within cache. It is made by a rename, so if it exists it is complete.
func (d dataset) generate(ctx context.Context, cache string) (_ string, err error) {
	if cache == "" {
		if cache, err = os.UserCacheDir(); err != nil {
			return "", err
		}
		cache = filepath.Join(cache, "tenon-bench")
	}
	directory, err := filepath.Abs(filepath.Join(cache, d.directoryName()))
	if err != nil || exists(directory) {
		return directory, err
	}
	progress("generating %s", directory)
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(cache, "unfinished-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	files := filepath.Join(scratch, "files")
	if err := d.write(ctx, filepath.Join(scratch, "source.duckdb"), files); err != nil {
		return "", err
	}
	// Another run may have finished the same data first.
	if err := os.Rename(files, directory); err != nil && !exists(directory) {
		return "", err
	}
	return directory, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (d dataset) write(ctx context.Context, database, directory string) (err error) {
	if err := os.Mkdir(directory, 0o755); err != nil {
		return err
	}
	db, err := openDuckDB(ctx, database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.close()) }()
	if err := runAll(ctx, db, d.statements...); err != nil {
		return err
	}
	tables := d.tables
	if tables == nil {
		if err := db.scan(ctx, "show tables", func(row []types.Value) { tables = append(tables, row[0].Text) }); err != nil {
			return err
		}
	}
	for _, name := range tables {
		if err := db.run(ctx, "copy "+quoteName(name)+" to "+quoteText(filepath.Join(directory, name+"."+d.format))); err != nil {
			return err
		}
	}
	return nil
}

// table is one Parquet file of a dataset.
type table struct{ name, path string }

func tablesIn(directory string) ([]table, error) {
	entries, err := os.ReadDir(directory)
	var tables []table
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".parquet"); ok {
			tables = append(tables, table{name, filepath.Join(directory, entry.Name())})
		}
	}
	return tables, err
}

// create returns the statement that loads the table. clause goes after its name.
func (t table) create(clause string) string {
	return fmt.Sprintf("create table %s %s as select * from read_parquet(%s)", quoteName(t.name), clause, quoteText(t.path))
}
