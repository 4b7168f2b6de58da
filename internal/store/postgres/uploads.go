package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/postgres/node"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/uploads"
)

const (
	chunkBytes = 256 << 10
	// abandonedAfter outlasts any request.
	abandonedAfter = 24 * time.Hour
)

// files keeps uploads in chunks, so that a slow client holds no connection.
type files struct{ *DB }

// Uploads implements [store.Database].
func (db *DB) Uploads() uploads.Store { return files{db} }

func (f files) Put(ctx context.Context, key uploads.Key, content io.Reader, capacity int64) (size int64, err error) {
	c, id := connIn(f.session()), rand.Text()
	defer func() {
		if err != nil {
			_ = c.exec(context.WithoutCancel(ctx), `DELETE FROM uploads WHERE id = $1`, id) // Or else sweepUploads does.
		}
	}()
	if err := c.exec(ctx, insertUpload, id, key.Owner, key.Area, key.Name, time.Now().UnixMilli()); err != nil {
		return 0, err
	}
	return writeChunks(id, content, func(fill func(*pgx.Batch)) error {
		var used int64
		err := c.together(ctx, func(batch *pgx.Batch) {
			fill(batch)
			batch.Queue(`SELECT sum(size + $1)::bigint FROM uploads`, uploads.Overhead).QueryRow(func(row pgx.Row) error { return row.Scan(&used) })
		})
		if err == nil && used > capacity {
			err = uploads.ErrFull
		}
		return err
	})
}

const insertUpload = `INSERT INTO uploads (id, owner, area, name, created_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id) DO NOTHING`

// writeChunks has send run the statements for each chunk. Even an empty file has one.
func writeChunks(id string, content io.Reader, send func(fill func(*pgx.Batch)) error) (size int64, err error) {
	for whole := false; err == nil && !whole; {
		var chunk []byte
		chunk, err = io.ReadAll(io.LimitReader(content, chunkBytes))
		if err != nil {
			return 0, err
		}
		start := size
		size, whole = size+int64(len(chunk)), len(chunk) < chunkBytes
		err = send(func(batch *pgx.Batch) {
			batch.Queue(`INSERT INTO upload_chunks VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id, start, chunk)
			batch.Queue(`UPDATE uploads SET size = $2, whole = $3 WHERE id = $1`, id, size, whole)
		})
	}
	return size, err
}

func (f files) Open(ctx context.Context, key uploads.Key) (uploads.File, error) {
	type upload struct {
		ID            string
		Size, Created int64
	}
	found, err := sqlstore.One(ctx, f.conn, func(row sqlstore.Row) (u upload, err error) {
		err = row.Scan(&u.ID, &u.Size, &u.Created)
		return u, err
	}, `SELECT id, size, created_at FROM uploads WHERE owner = $1 AND area = $2 AND name = $3 AND whole`, key.Owner, key.Area, key.Name)
	if errors.Is(err, elizago.ErrNotFound) && key.Area == uploads.Generated { // Plugins write these themselves.
		return uploads.In(f.config.DataDir).Open(ctx, key)
	} else if err != nil {
		return uploads.File{}, err
	}
	reader := &chunkReader{fetch: func(start int64) ([]byte, error) {
		return sqlstore.One(ctx, f.conn, sqlstore.ScanValue[[]byte], `SELECT data FROM upload_chunks WHERE upload = $1 AND start = $2`, found.ID, start)
	}}
	return uploads.File{ReadSeekCloser: section{io.NewSectionReader(reader, 0, found.Size)}, Modified: time.UnixMilli(found.Created)}, nil
}

func (f files) List(ctx context.Context, area uploads.Area, owner elizago.ID) ([]uploads.Key, error) {
	return sqlstore.All(ctx, f.conn, func(row sqlstore.Row) (uploads.Key, error) {
		name, err := sqlstore.ScanValue[string](row)
		return uploads.Key{Area: area, Owner: owner, Name: name}, err
	}, `SELECT name FROM uploads WHERE owner = $1 AND area = $2 AND whole ORDER BY name`, owner, area)
}

func (f files) Remove(ctx context.Context, key uploads.Key) error {
	err := f.conn.exec(ctx, `DELETE FROM uploads WHERE owner = $1 AND area = $2 AND name = $3`, key.Owner, key.Area, key.Name)
	return errors.Join(err, uploads.In(f.config.DataDir).Remove(ctx, key))
}

func (f files) Delete(ctx context.Context, owner elizago.ID, areas ...uploads.Area) error {
	err := f.conn.exec(ctx, `DELETE FROM uploads WHERE owner = $1 AND area = ANY ($2)`, owner, areas)
	return errors.Join(err, uploads.In(f.config.DataDir).Delete(ctx, owner, areas...))
}

// sweepUploads deletes what a node that died had half received.
func sweepUploads(ctx context.Context, s *node.Session) error {
	return connIn(s).exec(ctx, `DELETE FROM uploads WHERE NOT whole AND created_at < $1`, time.Now().Add(-abandonedAfter).UnixMilli())
}

type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

// chunkReader keeps the chunk that it read last.
type chunkReader struct {
	fetch func(start int64) ([]byte, error)
	start int64
	chunk []byte
}

func (r *chunkReader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		if start := at - at%chunkBytes; r.chunk == nil || start != r.start {
			r.chunk, err = r.fetch(start)
			if err != nil {
				return n, err
			}
			r.start = start
		}
		if at-r.start >= int64(len(r.chunk)) {
			return n, io.EOF
		}
		n += copy(p[n:], r.chunk[at-r.start:])
	}
	return n, nil
}
