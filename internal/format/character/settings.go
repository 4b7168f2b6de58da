package character

// settings reads both places that may hold secrets, and leaves none in settings.
func (r *reader) settings(settings, secrets *value) (map[string]any, map[string]string) {
	const remedy = `write {"NAME": "value"}`
	settings = r.expect(settings, kindObject, remedy)

	merged := map[string]string{}
	for _, source := range []*value{secrets, settings.take("secrets")} {
		for _, member := range r.expect(source, kindObject, remedy).entries() {
			switch earlier := merged[member.key]; {
			case member.is(kindList), member.is(kindObject):
				r.mismatch(member, "text", "write the secret as one string in double quotes")
			case earlier == "":
				merged[member.key] = member.text
			case member.text != "" && member.text != earlier:
				r.note(member, "ignored, as the top-level secrets give it another value; remove one of the two")
			}
		}
	}
	if len(merged) == 0 {
		merged = nil
	}
	r.noteNearMisses(settings, "secrets")
	return r.keepRest(settings), merged
}
