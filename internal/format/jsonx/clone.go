package jsonx

import (
	"maps"
	"reflect"
)

// Clone copies an object, and the maps of any type that it holds, directly or in
// lists. Structs, and what pointers point to, are shared. A cycle stays a cycle.
func Clone(object map[string]any) map[string]any { return (&cloner{}).object(object) }

// CloneAll is [Clone] that also copies the exported fields of structs.
func CloneAll(object map[string]any) map[string]any { return (&cloner{structs: true}).object(object) }

type cloner struct {
	structs bool
	copies  map[original]reflect.Value
}

// original tells one map or slice from every other.
type original struct {
	reflect.Type
	address uintptr
	length  int
}

func (c *cloner) object(object map[string]any) map[string]any {
	clone := maps.Clone(object)
	for key, value := range clone {
		if _, isText := value.(string); !isText && value != nil && c.mayHoldMaps(reflect.TypeOf(value)) {
			clone[key] = c.value(reflect.ValueOf(value)).Interface()
		}
	}
	return clone
}

func (c *cloner) mayHoldMaps(t reflect.Type) bool {
	kind := t.Kind()
	if kind == reflect.Slice {
		kind = t.Elem().Kind()
	}
	return kind == reflect.Map || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Struct && c.structs
}

func (c *cloner) value(v reflect.Value) reflect.Value {
	switch {
	case !c.mayHoldMaps(v.Type()) || v.IsZero():
		return v
	case v.Kind() == reflect.Interface:
		return c.value(v.Elem())
	case v.Kind() == reflect.Struct:
		clone := reflect.New(v.Type()).Elem()
		clone.Set(v)
		for i := range v.NumField() {
			if field := clone.Field(i); field.CanSet() {
				field.Set(c.value(field))
			}
		}
		return clone
	}
	return c.collection(v)
}

func (c *cloner) collection(v reflect.Value) reflect.Value {
	key := original{v.Type(), v.Pointer(), v.Len()}
	if clone, ok := c.copies[key]; ok {
		return clone
	}
	if c.copies == nil {
		c.copies = map[original]reflect.Value{}
	}
	if v.Kind() == reflect.Map {
		clone := reflect.MakeMapWithSize(v.Type(), v.Len())
		c.copies[key] = clone
		for entry := v.MapRange(); entry.Next(); { // With Seq2, every cloner would be allocated.
			clone.SetMapIndex(entry.Key(), c.value(entry.Value()))
		}
		return clone
	}
	clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
	c.copies[key] = clone
	for i := range v.Len() {
		clone.Index(i).Set(c.value(v.Index(i)))
	}
	return clone
}
