package witness

import "github.com/irqcheck/irqcheck/ir"

// These are the types of execution.go and race.Key, with names in place of numbers and pointers.

type savedDefect struct {
	Object string   `json:"object,omitempty"`
	Other  string   `json:"other,omitempty"`
	Places []string `json:"places"`
}

type savedExecution struct {
	Start  []savedActivation `json:"start,omitempty"`
	Memory []savedCell       `json:"memory,omitempty"`
	Inputs []savedInput      `json:"inputs,omitempty"`
	Turns  []savedTurn       `json:"turns"`
}

type savedTurn struct {
	Activation int    `json:"activation"`
	Arrives    string `json:"arrives,omitempty"`
	Until      string `json:"until,omitempty"`
	Count      int    `json:"count,omitempty"`
	Inclusive  bool   `json:"inclusive,omitempty"`
	Idle       bool   `json:"idle,omitempty"`
}

type savedInput struct {
	Activation int    `json:"activation"`
	Instr      string `json:"instruction"`
	Count      int    `json:"count"`
	Bits       uint64 `json:"bits"`
}

type savedInstance struct {
	Object     string `json:"object"`
	Activation int    `json:"activation,omitempty"`
	Count      int    `json:"count,omitempty"`
}

type savedValue struct {
	Bits   uint64        `json:"bits"`
	Origin savedInstance `json:"origin,omitzero"`
}

type savedCell struct {
	Instance savedInstance `json:"instance"`
	Offset   int64         `json:"offset"`
	Size     int           `json:"size"`
	Value    savedValue    `json:"value"`
}

type savedActivation struct {
	Context string       `json:"context"`
	Frames  []savedFrame `json:"frames"`
	Record  savedValue   `json:"record,omitzero"`
}

type savedFrame struct {
	At        string                `json:"at"`
	Registers map[ir.Reg]savedValue `json:"registers,omitempty"`
}

func convert[From, To any](from []From, one func(From) To) []To {
	var to []To
	for _, x := range from {
		to = append(to, one(x))
	}
	return to
}
