// Package sarif holds the part of SARIF 2.1.0 that irqcheck reads and writes. It turns a
// report into a log, and adds verdicts to the log of another tool.
package sarif

// Version is that of the standard.
const Version = "2.1.0"

// Log is a SARIF file.
type Log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    []Run  `json:"runs"`
}

// Run is one run of one tool.
type Run struct {
	Tool struct {
		Driver Driver `json:"driver"`
	} `json:"tool"`
	Invocations []Invocation   `json:"invocations,omitempty"`
	Artifacts   []Artifact     `json:"artifacts,omitempty"`
	ColumnKind  string         `json:"columnKind,omitempty"`
	Results     []Result       `json:"results"`
	Properties  map[string]any `json:"properties,omitempty"`
}

// Invocation says how a run went.
type Invocation struct {
	Successful    bool           `json:"executionSuccessful"`
	Notifications []Notification `json:"toolExecutionNotifications,omitempty"`
}

// Notification is about the run, and not about the code.
type Notification struct {
	Level     string     `json:"level"`
	Message   Message    `json:"message"`
	Locations []Location `json:"locations,omitempty"`
}

// Driver describes the tool.
type Driver struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Rules   []Rule `json:"rules,omitempty"`
}

// Rule describes one kind of result.
type Rule struct {
	ID               string         `json:"id"`
	Name             string         `json:"name,omitempty"`
	ShortDescription Message        `json:"shortDescription,omitzero"`
	FullDescription  Message        `json:"fullDescription,omitzero"`
	Help             Message        `json:"help,omitzero"`
	Properties       map[string]any `json:"properties,omitempty"`
}

// Artifact is a file that locations may refer to by its index.
type Artifact struct {
	Location ArtifactLocation `json:"location"`
}

// Result is one warning.
type Result struct {
	RuleID              string            `json:"ruleId"`
	RuleIndex           *int              `json:"ruleIndex,omitempty"`
	GUID                string            `json:"guid,omitempty"`
	Kind                string            `json:"kind,omitempty"`
	Level               string            `json:"level,omitempty"`
	Message             Message           `json:"message"`
	Locations           []Location        `json:"locations,omitempty"`
	RelatedLocations    []Location        `json:"relatedLocations,omitempty"`
	CodeFlows           []CodeFlow        `json:"codeFlows,omitempty"`
	Fixes               []Fix             `json:"fixes,omitempty"`
	PartialFingerprints map[string]string `json:"partialFingerprints,omitempty"`
	Suppressions        []Suppression     `json:"suppressions,omitempty"`
	Properties          map[string]any    `json:"properties,omitempty"`
}

// Message is text in which brackets make links, and braces placeholders.
type Message struct {
	Text string `json:"text"`
}

// Location is a place in a file.
type Location struct {
	ID       int              `json:"id,omitempty"`
	Physical PhysicalLocation `json:"physicalLocation,omitzero"`
	Message  Message          `json:"message,omitzero"`
}

// PhysicalLocation is a file and a region of it.
type PhysicalLocation struct {
	Artifact ArtifactLocation `json:"artifactLocation"`
	Region   Region           `json:"region,omitzero"`
}

// ArtifactLocation names a file.
type ArtifactLocation struct {
	URI   string `json:"uri"`
	Index *int   `json:"index,omitempty"`
}

// Region is a stretch of a file, up to but without its end.
type Region struct {
	StartLine   int `json:"startLine,omitempty"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

// Fix is a change to some files.
type Fix struct {
	Description Message  `json:"description"`
	Changes     []Change `json:"artifactChanges"`
}

// Change is the part of a Fix in one file.
type Change struct {
	Artifact     ArtifactLocation `json:"artifactLocation"`
	Replacements []Replacement    `json:"replacements"`
}

// Replacement puts new content in place of a region.
type Replacement struct {
	Deleted  Region  `json:"deletedRegion"`
	Inserted Content `json:"insertedContent"`
}

// Content is text, or bytes that are not UTF-8.
type Content struct {
	Text   string `json:"text,omitempty"`
	Binary []byte `json:"binary,omitempty"`
}

// CodeFlow is one execution.
type CodeFlow struct {
	Message     Message      `json:"message,omitzero"`
	ThreadFlows []ThreadFlow `json:"threadFlows"`
}

// ThreadFlow is the steps of one context.
type ThreadFlow struct {
	ID        string `json:"id,omitempty"`
	Locations []Step `json:"locations"`
}

// Step is one step of a ThreadFlow.
type Step struct {
	Location       Location           `json:"location"`
	ExecutionOrder int                `json:"executionOrder"`
	Importance     string             `json:"importance,omitempty"`
	State          map[string]Message `json:"state,omitempty"`
}

// Suppression says why a result does not count.
type Suppression struct {
	Kind          string `json:"kind"`
	Status        string `json:"status,omitempty"`
	Justification string `json:"justification,omitempty"`
}
