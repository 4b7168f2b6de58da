package jsonx

import (
	"maps"
	"reflect"
)

// Clone copies an object, and the maps of any type that it holds, directly or in
// lists. Structs, and what pointers point to, are shared.
func Clone(object map[string]any) map[string]any {
	clone := maps.Clone(object)
	for key, value := range clone {
		if value != nil && mayHoldMaps(reflect.TypeOf(value)) {
			clone[key] = cloneValue(reflect.ValueOf(value)).Interface()
		}
	}
	return clone
}

func mayHoldMaps(t reflect.Type) bool {
	kind := t.Kind()
	if kind == reflect.Slice {
		kind = t.Elem().Kind()
	}
	return kind == reflect.Map || kind == reflect.Interface || kind == reflect.Slice
}

func cloneValue(v reflect.Value) reflect.Value {
	if !mayHoldMaps(v.Type()) || v.IsNil() {
		return v
	}
	if object, ok := v.Interface().(map[string]any); ok {
		return reflect.ValueOf(Clone(object))
	}
	switch v.Kind() {
	case reflect.Map:
		clone := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			clone.SetMapIndex(key, cloneValue(value))
		}
		return clone
	case reflect.Slice:
		clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			clone.Index(i).Set(cloneValue(v.Index(i)))
		}
		return clone
	}
	return cloneValue(v.Elem())
}
