package question

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
)

// Decider returns a finding for each candidate, in their order.
type Decider func([]*flow.Candidate) ([]result.Finding, error)

// Bundler may replace many candidates that are alike by one.
type Bundler func([]*flow.Candidate) []*flow.Candidate

// Answer returns at least one finding for each question, and calls decide once for them
// all. The facts must include data races; sources names the program's files.
func Answer(facts *flow.Facts, sources []string, questions []Question, bundle Bundler, decide Decider) ([][]result.Finding, error) {
	x := newIndex(facts, sources, questions)
	matches, position := make([]match, len(questions)), map[*flow.Candidate]int{}
	for i := range questions {
		matches[i] = x.match(&questions[i])
		for _, c := range matches[i].candidates {
			position[c] = 0
		}
	}
	var wanted []*flow.Candidate
	for _, c := range facts.Candidates {
		if _, asked := position[c]; asked {
			wanted = append(wanted, c)
		}
	}
	// With several questions, a bundle could answer one with what only another has asked.
	if len(questions) == 1 {
		wanted = bundle(wanted)
		matches[0].candidates = wanted
	}
	// What is not modelled bears on every answer, if it is reached.
	for _, c := range facts.Candidates {
		if _, asked := position[c]; c.Key.Kind == race.Unsupported && !asked {
			wanted = append(slices.Clip(wanted), c)
		}
	}
	for i, c := range wanted {
		position[c] = i
	}
	decided, err := decide(wanted)
	if err != nil {
		return nil, err
	}
	doubt := cmp.Or(firstDoubt(decided), firstDoubt(Omitted(facts)))
	answers := make([][]result.Finding, len(questions))
	for i, m := range matches {
		answers[i] = m.answers(func(c *flow.Candidate) result.Finding { return decided[position[c]] })
		answers[i] = heed(&questions[i], heed(&questions[i], answers[i], doubt), m.omitted)
	}
	return answers, nil
}

func (m *match) answers(findingOf func(*flow.Candidate) result.Finding) (answers []result.Finding) {
	for _, c := range m.candidates {
		if f := findingOf(c); !m.doubtful || f.Verdict.Happens() {
			answers = append(answers, f)
		}
	}
	if m.doubtful || len(answers) == 0 {
		answers = append(answers, m.otherwise)
	}
	if m.passedOver && !answers[0].Verdict.Happens() {
		answers[0].Advice = "these lines may still race on two different elements; to ask that, give only the first and the last place"
	}
	return answers
}

// Verdict returns the answer that most needs attention. It is refuted only if all are, and then gives their reasons.
func Verdict(answers []result.Finding) result.Finding {
	worst := slices.MinFunc(answers, result.Compare)
	// Any other kind says more about what goes wrong than a data race does.
	for _, f := range answers {
		if worst.Kind == race.DataRace && f.Verdict == worst.Verdict && f.Severity == worst.Severity && f.Verdict.Happens() {
			worst = f
		}
	}
	if worst.Verdict == result.Refuted {
		var reasons []string
		for _, f := range answers {
			reasons = append(reasons, f.Reason)
		}
		worst.Reason = joinReasons(reasons)
	}
	return worst
}
