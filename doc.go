// Package irqcheck finds races in interrupt-driven C, and proves each answer.
//
// [Check] looks for every defect of a program. [Verify] settles one suspicion, and [Triage] the
// warnings of another tool. All take a [Config] and return a [Report]. An error means bad
// input; when the context is cancelled or Config.Timeout has passed, they return what is
// decided so far and report the rest as [Unknown].
package irqcheck
