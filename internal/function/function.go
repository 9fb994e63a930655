// Package function holds SQL's functions, operators and casts, each signature beside its kernel.
package function

// IsVolatile reports whether the named function can give different results for the same arguments.
func IsVolatile(name string) bool { return name == "random" }
