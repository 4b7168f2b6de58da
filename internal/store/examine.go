package store

// Examination is what a look at a database found, which changed nothing in it.
type Examination struct {
	// Summary says what the database is, for a person.
	Summary string
	// Drawback is what will work less well, though the database can be used.
	Drawback error
}
