package e2e

import (
	"crypto/sha256"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/internal/tooling/doctor"
)

func (s *server) dataFiles() map[string][sha256.Size]byte {
	paths, err := filepath.Glob(filepath.Join(s.dir, ".elizago", "*"))
	s.check(err)
	sums := map[string][sha256.Size]byte{}
	for _, path := range paths {
		data, _ := os.ReadFile(path) // A folder has none.
		sums[path] = sha256.Sum256(data)
	}
	return sums
}

func TestDoctorAndSQLite(t *testing.T) {
	s := newPatient(t).onlyOnSQLite()
	s.env = append(s.env, "SECRET_SALT=") // With one, the key file is not needed.
	s.doctor().want("database", doctor.Pass, "will create")
	s.start().doctor().want("database", doctor.Pass, "SQLite, in")
	s.stop()
	before := s.dataFiles()
	s.doctor().want("database", doctor.Pass, "SQLite, in")
	if after := s.dataFiles(); len(before) == 0 || !maps.Equal(before, after) {
		t.Errorf("the data was %x, and is %x", before, after)
	}

	s.check(os.Remove(filepath.Join(s.dir, ".elizago", "secret.key")))
	s.doctor().want("database", doctor.Fail, "restore secret.key")
	s.save(".elizago/elizago.db", "This is no database, however long it may be.")
	s.doctor().want("database", doctor.Fail, "not a database")
	s.doctor("--data", ".elizago/elizago.db/below").want("database", doctor.Fail, "no file can be made")
}

func TestDoctorKnowsWhatWasSetOverTheAPI(t *testing.T) {
	s := newPatient(t).withCharacter("ada.json", `{"name": "Ada", "plugins": ["tripwire"]}`).start()
	s.env = append(s.env, "STRICT=1") // Too late for the server, which it would keep from starting.
	s.doctor().want("required parameters", doctor.Fail, "TRIPWIRE_CODE")
	s.want(s.call("PATCH", agentAt("Ada"), object{"secrets": object{"TRIPWIRE_CODE": "from-the-console"}}), 200)
	s.doctor().want("required parameters", doctor.Pass).hides("from-the-console")
	s.succeeds("No required parameter is missing", "env", "missing")
}

func TestDoctorAndPostgres(t *testing.T) {
	s, database := newPatient(t), pgtest.Database(t)
	s.usePostgres(database).doctor().want("database", doctor.Pass, "with pgvector")
	if pgtest.Value[bool](t, database, `SELECT to_regnamespace('elizago') IS NOT NULL OR EXISTS (SELECT FROM pg_extension WHERE extname = 'vector')`) {
		t.Error("it created something")
	}

	guest, err := url.Parse(database)
	s.check(err)
	guest.User = url.UserPassword("doctors_guest", "hunter22")
	s.check(pgtest.Exec(database, `DROP ROLE IF EXISTS doctors_guest; CREATE ROLE doctors_guest LOGIN PASSWORD 'hunter22'`))
	s.usePostgres(guest.String()).doctor().want("database", doctor.Fail, "CREATE SCHEMA").hides("hunter22")
	s.check(pgtest.Exec(database, `CREATE SCHEMA elizago AUTHORIZATION doctors_guest`))
	s.doctor().want("database", doctor.Warn, "CREATE EXTENSION vector")
	s.check(pgtest.Exec(database, `DROP SCHEMA elizago`))
	guest.Path = "/absent"
	s.usePostgres(guest.String()).doctor().want("database", doctor.Fail, "does not exist").hides("hunter22")

	s.usePostgres(database).start().doctor().want("database", doctor.Pass, "with pgvector")
	s.env = append(s.env, "SECRET_SALT=another-salt")
	s.doctor().want("database", doctor.Fail, "another SECRET_SALT")
}
