package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// keptServiceTypes has the members of 0.x's enum that 1.x has too, and their names there.
var keptServiceTypes = map[string]string{
	"AWS_S3": "REMOTE_FILES", "TRANSCRIPTION": "TRANSCRIPTION", "VIDEO": "VIDEO", "BROWSER": "BROWSER", "PDF": "PDF", "WEB_SEARCH": "WEB_SEARCH",
	"REMOTE_FILES": "REMOTE_FILES",
}

// serviceTypes turns members that are gone, or that the plugin added, into their strings. ServiceType is no longer a type.
func serviceTypes(f *code.File) {
	for _, use := range f.References("ServiceType") {
		member := use.Parent.Property()
		switch kept := keptServiceTypes[member]; {
		case use.Is("type_identifier", "nested_type_identifier"):
			f.Replace(use, "string")
		case use.Parent.Is("nested_type_identifier"):
			f.Replace(use.Parent, "string")
		case kept != "":
			f.Rename(use.Parent, kept)
		case member != "":
			f.Replace(use.Parent, f.Quote(serviceTypeValue(f.Project, member)))
		}
	}
	for _, enum := range addedServiceTypes(f.All("enum_declaration")) {
		if enum.Parent.Is("export_statement") {
			enum = enum.Parent
		}
		if len(enum.Parent.Children()) == 1 {
			enum = enum.Enclosing("ambient_declaration")
		}
		f.Remove(enum)
	}
}

// addedServiceTypes picks the enums by which a plugin adds members to core's.
func addedServiceTypes(enums []*syntax.Node) []*syntax.Node {
	return syntax.Filter(enums, func(enum *syntax.Node) bool {
		module := enum.Enclosing("ambient_declaration").First("module").Field("name").Unquoted()
		return code.IsCore(module) && enum.Field("name").Text() == "ServiceType"
	})
}

func serviceTypeValue(p *code.Project, member string) string {
	for _, enum := range addedServiceTypes(p.All("enum_declaration")) {
		if value, ok := enum.Field("body").Get(member).Literal(); ok {
			return value
		}
	}
	return strings.ToLower(member) // As all of 0.x's were.
}

// serviceLists lists a plugin's services as classes, and its clients among them: 1.x ignores "clients".
func serviceLists(f *code.File) {
	for _, plugin := range f.Plugins() {
		services := f.Project.Resolve(plugin.Get("services"))
		if services.Is("array") {
			for _, service := range services.Children() {
				listClass(f.Project.FileOf(services), service)
			}
		}
		listClients(f, plugin)
		if adapters := plugin.Entry("adapters"); isEmptyList(adapters.Value()) {
			f.Remove(adapters)
		} else if adapters != nil {
			f.Block(adapters, `rewrite it for 1.x's IDatabaseAdapter, and give it as "adapter"`, "a database adapter of 0.x does not work in 1.x")
		}
		if hook := plugin.Entry("handlePostCharacterLoaded"); hook != nil {
			f.Block(hook, "change runtime.character in the plugin's init", "handlePostCharacterLoaded is no longer called")
		}
		if name := plugin.Entry("npmName"); name != nil {
			f.Remove(name)
		}
	}
	for _, call := range f.RuntimeCalls("registerService") {
		listClass(f, call.Arg(0))
	}
}

func listClass(f *code.File, service *syntax.Node) {
	p, value := f.Project, service.Bare()
	switch class := p.Resolve(value.Callee()); {
	case value == nil, p.Resolve(value).IsClass(), f.Calling(value, "serviceClass"), f.Calling(value, "clientService"):
	case value.Is("spread_element"):
		f.Advise(value, "make sure that these are classes", "1.x takes services as classes, not instances")
	case value.Is("new_expression") && len(value.Args()) == 0 && p.IsService(class):
		f.Replace(service, value.Callee())
	case p.IsService(p.Made(value)) || isSingleton(p, p.Resolve(value)):
		f.Replace(service, f.Compat("serviceClass")+"(", value, ")")
	default:
		f.Block(value, "list a class that extends Service, and has a static start", "this service is not an instance of one of the plugin's own classes")
	}
}

func isSingleton(p *code.Project, call *syntax.Node) bool {
	class, _ := call.Method()
	return p.IsService(p.Resolve(class))
}

func listClients(f *code.File, plugin *syntax.Node) {
	clients := plugin.Entry("clients")
	if clients == nil {
		return
	}
	list := clients.Value().Bare()
	if isEmptyList(list) {
		f.Remove(clients)
		return
	}
	var services, items splice.Part
	if list.Is("array") && list.First("spread_element") == nil {
		var each []splice.Part
		for _, client := range list.Children() {
			each = append(each, ", ", clientService(f, client))
		}
		services, items = []splice.Part{"[", each[1:], "]"}, each[1:]
		f.KeepComments(list)
	} else {
		services = []splice.Part{operand(list), ".map((client) => " + f.Compat("clientService") + "(client))"}
		items = []splice.Part{"...", services}
	}
	switch own := plugin.Entry("services"); {
	case own == nil:
		f.Replace(clients, "services: ", services)
	case isEmptyList(own.Value()):
		f.Replace(clients, "services: ", services)
		f.Remove(own)
	default:
		f.Replace(own, "services: [", itemsOf(own.Value()), ", ", items, "]")
		f.Remove(clients)
	}
}

func clientService(f *code.File, client *syntax.Node) splice.Part {
	name := ""
	if !f.Project.Made(client).Has("name") {
		name = ", " + f.Quote(strings.Join(words(client.Text()), "_"))
	}
	return []splice.Part{f.Compat("clientService") + "(", client, name + ")"}
}

// itemsOf writes a list that is not empty as a part of another.
func itemsOf(list *syntax.Node) splice.Part {
	if list.Is("array") && slices.Collect(list.Within("comment")) == nil {
		return splice.Range{Start: list.Child(0).Start, End: list.Last().End}
	}
	return []splice.Part{"...", list}
}
