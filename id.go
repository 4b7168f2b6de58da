package elizago

import (
	"crypto/sha1" //nolint:gosec // ElizaOS derives ids with SHA-1; they are names, not secrets.
	"fmt"
	"net/url"
	"strings"

	"github.com/google/uuid"
)

// ID identifies an agent, an entity, a room or any other record. It is a UUID
// in text form. The zero value means none.
type ID string

// NewID returns a fresh id.
func NewID() ID {
	// Ids that grow with time keep database indexes compact.
	return ID(uuid.Must(uuid.NewV7()).String())
}

// ParseID checks that text is a UUID of any version, and returns it in lower case.
func ParseID(text string) (ID, error) {
	if !isUUID(text) {
		return "", fmt.Errorf("%.64q is not a UUID such as 5c3cb098-d52d-0b3f-a7e9-7b7fba960c4c", text)
	}
	return ID(strings.ToLower(text)), nil
}

// DeriveID returns the id that ElizaOS's stringToUuid gives for text. The same
// text always gives the same id, and a UUID is returned as it is.
func DeriveID(text string) ID {
	if isUUID(text) {
		return ID(text)
	}
	sum := sha1.Sum([]byte(uriComponent.Replace(url.QueryEscape(text)))) //nolint:gosec // See the import.
	id := uuid.UUID(sum[:16])
	id[6] &= 0x0f
	id[8] = id[8]&0x3f | 0x80
	return ID(id.String())
}

// ScopedID returns one agent's own id for an outside name, such as a platform's
// user or channel id. It is ElizaOS's createUniqueUuid.
func ScopedID(agent ID, name string) ID {
	if name == string(agent) {
		return agent
	}
	return DeriveID(name + ":" + string(agent))
}

// PersonID returns the entity of the user id that a client of the HTTP API gives.
// It is the same for every agent. A UUID is its own, in lower case.
func PersonID(userID string) ID {
	if id, err := ParseID(userID); err == nil {
		return id
	}
	// The prefix keeps a user from being an agent, whose id is derived from its bare name.
	return DeriveID("user id " + userID)
}

// uriComponent turns the output of QueryEscape into that of JavaScript's encodeURIComponent.
var uriComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

func isUUID(text string) bool {
	return len(text) == 36 && uuid.Validate(text) == nil
}
