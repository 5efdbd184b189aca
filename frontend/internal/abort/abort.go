// Package abort carries a fault in the user's program, by panic, from the depth of a recursion
// up to an exported function, which returns it as an error. Any other panic goes on.
package abort

// Failure is what to panic with.
type Failure struct{ Err error }

// Catch, when deferred, ends a panic with a Failure and sets *err to its error.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case Failure:
		*err = r.Err
	default:
		panic(r)
	}
}
