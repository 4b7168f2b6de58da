package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago/internal/platform/secret"
)

// keyOwner ties the keyring's row to its purpose.
const keyOwner = "keyring"

var (
	errNoSalt    = errors.New("POSTGRES_URL needs SECRET_SALT, the key with which all nodes encrypt secrets; set it to the same long random text on each, and keep it safe")
	errWrongSalt = errors.New("the installation was set up with another SECRET_SALT; give every node the same one")
)

// earlierKey returns the key of the data folder that the database was moved from, if any.
// Its first call ties the database to the salt, and later ones check that.
func earlierKey(ctx context.Context, conn *pgx.Conn, salt string) ([]byte, error) {
	sealed, err := sealKey(salt, nil)
	if err == nil {
		_, err = conn.Exec(ctx, `INSERT INTO keyring (sealed) VALUES ($1) ON CONFLICT DO NOTHING`, sealed)
	}
	if err != nil {
		return nil, err
	}
	return readEarlierKey(ctx, conn, salt)
}

// checkSalt refuses a salt other than that of the installation, if there is one yet. It only reads.
func checkSalt(ctx context.Context, conn *pgx.Conn, salt string) (installed bool, err error) {
	if err := conn.QueryRow(ctx, `SELECT to_regclass('keyring') IS NOT NULL`).Scan(&installed); err != nil || !installed {
		return false, err
	}
	_, err = readEarlierKey(ctx, conn, salt)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return true, err
}

func sealKey(salt string, key []byte) ([]byte, error) {
	keys, err := secret.NewKeyring([]byte(salt))
	if err != nil {
		return nil, err
	}
	return keys.Seal(key, keyOwner), nil
}

func readEarlierKey(ctx context.Context, conn *pgx.Conn, salt string) ([]byte, error) {
	keys, err := secret.NewKeyring([]byte(salt))
	if err != nil {
		return nil, err
	}
	var sealed []byte
	if err := conn.QueryRow(ctx, `SELECT sealed FROM keyring`).Scan(&sealed); err != nil {
		return nil, err
	}
	key, err := keys.Open(sealed, keyOwner)
	if err != nil {
		return nil, errWrongSalt
	}
	return key, nil
}
