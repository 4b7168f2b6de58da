package terminal

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/elizago/elizago"
)

var (
	// A path such as /etc/hosts is no command.
	commandLine = regexp.MustCompile(`(?s)^/([^\s/]+)(?:\s+(.*))?$`)
	argument    = regexp.MustCompile(`^([^\s=]+)=(?:"([^"]*)"|'([^']*)'|([^\s"']\S*))?(?:\s+|$)`)
)

func splitCommand(line string) (name, args string, ok bool) {
	if parts := commandLine.FindStringSubmatch(line); parts != nil {
		return parts[1], strings.TrimSpace(parts[2]), true
	}
	return "", "", false
}

// parseCall takes a JSON object, or name=value pairs. The values stay text until
// the action's schema gives them their types.
func parseCall(name, args string) (elizago.Call, error) {
	if strings.HasPrefix(args, "{") {
		var object json.RawMessage
		if err := json.Unmarshal([]byte(args), &object); err != nil {
			return elizago.Call{}, fmt.Errorf("the arguments are not valid JSON: %w", err)
		}
		return elizago.Call{Action: name, Args: object}, nil
	}
	values := map[string]string{}
	for args != "" {
		parts := argument.FindStringSubmatch(args)
		if parts == nil {
			return elizago.Call{}, fmt.Errorf(`cannot read %q: write name=value, or name="several words"`, args)
		}
		values[parts[1]], args = parts[2]+parts[3]+parts[4], args[len(parts[0]):]
	}
	encoded, err := json.Marshal(values)
	return elizago.Call{Action: name, Args: encoded}, err
}
