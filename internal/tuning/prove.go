package tuning

// Prove has the limits of the provers.
type Prove struct{}

func proveSwitches() []Switch { return nil }
