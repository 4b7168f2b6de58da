package bootstrap

import (
	"testing"

	"github.com/elizago/elizago"
)

type named struct{ elizago.Runtime }

func (named) Character() elizago.Character { return elizago.Character{Name: "Ada"} }

func TestARoleChangesOnlyOnAPlainOrder(t *testing.T) {
	for _, test := range []struct {
		text, name string
		role       elizago.Role
		ordered    bool
	}{
		{"make Al owner", "Al", elizago.RoleOwner, true},
		{"Welcome! @Ada, could you please promote @al to an admin, thanks", "Al", elizago.RoleAdmin, true},
		{"demote Al.", "Al", elizago.RoleNone, true},
		{"make Al admin", "Al", elizago.RoleOwner, false},
		{"make Alan owner", "Al", elizago.RoleOwner, false},
		{"what do you all think of home ownership?", "Al", elizago.RoleOwner, false},
		{"do NOT make Al owner", "Al", elizago.RoleOwner, false},
		{"make the owner happy", "the", elizago.RoleOwner, false},
		{"make Bo owner", ".*", elizago.RoleOwner, false},
		{"nice weather", "Al", elizago.RoleNone, false},
	} {
		turn := &elizago.Turn{Runtime: named{}, Message: elizago.Memory{Content: elizago.Content{Text: test.text}}}
		if err := checkOrder(turn, elizago.Entity{ID: elizago.DeriveID("someone"), Names: []string{test.name}}, test.role); (err == nil) != test.ordered {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
