// Package irqcheck finds races in interrupt-driven C, and shows or refutes each one.
//
// [Check] looks for every defect of a program. [Verify] settles one suspicion, and [Triage] the
// warnings of another tool. All take a [Config] and return a [Report]. An error means bad
// input; when the context is cancelled or Config.Timeout has passed, they return what is
// decided so far and report the rest as [Unknown].
//
// The fields of a Config are the flags of the command, which docs/configuration.md describes.
// Those of a Report are its JSON form, which docs/formats.md describes.
package irqcheck
