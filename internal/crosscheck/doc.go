// Package crosscheck holds only tests. They run generated programs through the static
// analysis and the SAT path, and compare what these find with exhaustive interpretation.
//
//	go test ./internal/crosscheck -v -seeds 5000 -first 1000 -run /chips
//
// checks 5,000 programs of one profile. A program that shows a disagreement is shrunk and printed.
package crosscheck
