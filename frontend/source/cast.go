package source

// MacroCast returns the value of a macro that is an integer constant but for its casts, and the type that it
// is made to point to, if any. It is not safe for concurrent use.
func (u *Unit) MacroCast(name string) (pointee string, value int64, ok bool) {
	return u.macros.Cast(name)
}
