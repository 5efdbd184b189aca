package irqcheck_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

const suspects = `void disable_isr(int), enable_isr(int);
struct { int x, y; } pos; union { int whole; char low; } word;
int count, safe = 0, mine, buf[4], *cursor = &count, never;
void tick(void) {
	count++;
	safe++;
	pos.x = 1; buf[1] = 1; word.whole = 1;
}
void uncalled(void) { count = 0; }
int main(void) {
	int old = *cursor;
	count = old + 1;
	mine++;
	pos.x++; buf[1]++; word.low++;
	pos.y++; buf[2]++;
	if (never) count = 9;
	disable_isr(-1);
	safe++;
	return 0;
}
`

func TestVerify(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"a.c": suspects})
	for _, c := range []struct {
		variable, lines string
		want            irqcheck.Verdict
		reason          string
	}{
		{"count", "", irqcheck.Confirmed, ""},
		{"pos.x", "", irqcheck.Confirmed, ""},
		{"buf[1]", "", irqcheck.Confirmed, ""},
		{"buf[i]", "", irqcheck.Confirmed, ""},
		{"word.whole", "14", irqcheck.Confirmed, ""},
		{"*cursor", "11", irqcheck.Confirmed, ""},
		{"", "12", irqcheck.Confirmed, ""},
		{"", "5:write 11:read", irqcheck.Confirmed, ""},
		{"", "11 5 12", irqcheck.Confirmed, ""},

		{"safe", "", irqcheck.Refuted, "tick"},
		{"mine", "", irqcheck.Refuted, ""},
		{"pos.y", "", irqcheck.Refuted, ""},
		{"buf[2]", "", irqcheck.Refuted, ""},
		{"", "13", irqcheck.Refuted, ""},
		{"", "18 6", irqcheck.Refuted, "tick"},
		{"", "12 5 11", irqcheck.Refuted, ""},
		{"", "12 5 16", irqcheck.Refuted, ""},

		{"cuont", "", irqcheck.Unknown, "did you mean count?"},
		{"buf[9]", "", irqcheck.Unknown, "no such access"},
		{"pos.z", "", irqcheck.Unknown, "no access to a variable pos.z"},
		{"", "2", irqcheck.Unknown, "nearest: "},
		{"", "999", irqcheck.Unknown, "on line 18"},
		{"", "12:read", irqcheck.Unknown, "holds no read"},
		{"", "9 12", irqcheck.Unknown, "a.c:9 holds no access"},
		{"count", "13", irqcheck.Unknown, "write of count on line 12"},
		{"pos.x", "15", irqcheck.Unknown, "holds no access of pos.x"},
		{"", "13 5", irqcheck.Unknown, "no variable in common"},
		{"", "12 5 13", irqcheck.Unknown, "no variable in common"},
	} {
		t.Run(c.variable+" "+c.lines, func(t *testing.T) {
			s := irqcheck.Suspicion{Var: c.variable}
			for _, line := range strings.Fields(c.lines) {
				s.At = append(s.At, "a.c:"+line)
			}
			r, err := irqcheck.Verify(t.Context(), irqcheck.Config{Files: []string{"a.c"}, ISR: []string{"tick"}}, s)
			require.NoError(t, err)
			require.NotEmpty(t, r.Findings)
			assert.Equal(t, c.want, r.Findings[0].Verdict, r.Findings[0].Reason)
			assert.Contains(t, r.Findings[0].Reason, c.reason)
			if c.want == irqcheck.Unknown {
				assert.Zero(t, r.Counts.Refuted)
			}
		})
	}
}

func TestThreePlacesOnSeveralLocations(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"a.c": `struct { int lo, hi; } t; int buf[2];
void tick(void) { t.lo++; t.hi++; buf[0] = buf[1] = 1; }
int main(void) {
	int lo = t.lo;
	int hi = t.hi;
	int first = buf[0];
	return lo + hi + first + buf[1];
}`})
	verify := func(first, last string) irqcheck.Finding {
		r, err := irqcheck.Verify(t.Context(), irqcheck.Config{Files: []string{"a.c"}, ISR: []string{"tick"}}, irqcheck.Suspicion{At: []string{first, "a.c:2", last}})
		require.NoError(t, err)
		return r.Findings[0]
	}
	members := verify("a.c:4", "a.c:5")
	assert.Equal(t, irqcheck.MultiVariable, members.Kind)
	assert.Equal(t, irqcheck.Confirmed, members.Verdict)
	elements := verify("a.c:6", "a.c:7")
	assert.Equal(t, irqcheck.AccessOrder, elements.Kind)
	assert.Equal(t, irqcheck.Refuted, elements.Verdict)
	assert.Contains(t, elements.Advice, "two different elements")
}

func TestVerifyTellsAPointeeFromItsPointer(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"a.c": `struct dev { int n; } dev, *table[2] = {&dev, &dev};
void tick(void) { dev.n++; }
int main(void) { return table[1]->n++; }`})
	for name, want := range map[string]irqcheck.Verdict{"table[1]->n": irqcheck.Confirmed, "table[1]": irqcheck.Refuted} {
		r, err := irqcheck.Verify(t.Context(), irqcheck.Config{Files: []string{"a.c"}, ISR: []string{"tick"}}, irqcheck.Suspicion{Var: name})
		require.NoError(t, err)
		assert.Equal(t, want, r.Findings[0].Verdict, name)
	}
}

func TestVerifyAgreesWithCheck(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"a.c": suspects})
	c := irqcheck.Config{Files: []string{"a.c"}, ISR: []string{"tick"}}
	checked, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	require.NotZero(t, checked.Counts.Confirmed)
	for _, want := range checked.Findings {
		if len(want.Accesses) > 3 {
			continue
		}
		var s irqcheck.Suspicion
		for _, access := range want.Accesses {
			s.At = append(s.At, access.String())
		}
		verified, err := irqcheck.Verify(t.Context(), c, s)
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(verified.Findings, func(f irqcheck.Finding) bool {
			return f.Fingerprint == want.Fingerprint && f.Verdict == want.Verdict
		}), "%s at %v", want.Title(), s.At)
	}
}
