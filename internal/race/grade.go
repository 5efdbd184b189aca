package race

// Grade orders executions by the harm that they show, and candidates by the most that they can be expected to show.
type Grade uint8

// The grades.
const (
	Harmless Grade = iota // a note
	Unproven              // a warning: the race happens, though this execution is none the worse for it
	Visible               // a warning: the outcome is that of no serial order
	Harmful               // an error
)
