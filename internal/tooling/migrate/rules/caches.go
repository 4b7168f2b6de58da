package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

// caches replaces the cache manager. The runtime's getCache and setCache alone would keep entries for ever.
func caches(f *code.File) {
	for _, manager := range f.Members(code.Runtime, "cacheManager") {
		if !manager.IsTarget() {
			f.Replace(manager, f.Compat("cacheOf")+"(", manager.Field("object"), ")")
		}
	}
}
