package platform

// chip holds what the stages that describe the hardware hand on to each other.
type chip struct{}

// fitTarget makes the target's description fit the compiler's options.
func (l *loader) fitTarget() error { return nil }

// finishMachine makes the changes to the simplified program that need its constant addresses.
func (l *loader) finishMachine() {}

// readHeaders makes the target's description fit the part that the program's headers describe.
func (l *loader) readHeaders() error { return nil }
