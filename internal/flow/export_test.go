package flow

// Hasty makes a small program take the short cuts that a large one needs, after so much work.
func Hasty(options Options, allowance int) Options {
	options.allowance = allowance
	return options
}
