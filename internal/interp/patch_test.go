package interp

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// flat is memory without sheets.
type flat map[address]cell

// run makes accesses, and reports whether each read finds what it did before. If not, it changes nothing.
func (f flat) run(log []access) bool {
	written := flat{}
	for _, a := range log {
		found, own := written[a.at]
		if !own {
			found = f[a.at]
		}
		if a.writes {
			written[a.at] = a.cell
		} else if found != a.cell {
			return false
		}
	}
	for at, c := range written {
		f[at] = c
	}
	return true
}

// randomLogs returns logs that can follow each other from blank memory, each in clusters of a random width.
func randomLogs(r *rand.Rand, count int) (logs [][]access) {
	const extent = 3 * sheetSize << (folderBits * tallest)
	memory := flat{}
	for range count {
		var log []access
		centre, width := r.IntN(extent), 8<<r.IntN(13)
		for range 1 + r.IntN(300) {
			a := access{at: address((centre + r.IntN(width)) % extent), writes: r.IntN(3) > 0}
			if a.writes {
				memory[a.at] = cell{origin: instanceID(r.IntN(2)), bits: uint8(r.IntN(2)), set: true, written: r.IntN(2) == 0}
			}
			a.cell = memory[a.at]
			log = append(log, a)
		}
		logs = append(logs, log)
	}
	return logs
}

func TestPatchesActLikeTheirAccesses(t *testing.T) {
	fitted, refused, tall := 0, 0, 0
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 0))
		logs := randomLogs(r, 6)
		var patches [][]*patch
		for _, log := range logs {
			patches = append(patches, patchesOf(slices.Clone(log)))
		}
		for i := range 5 {
			logs = append(logs, slices.Concat(logs[i], logs[i+1]))
			patches = append(patches, composed(appendLeaves(appendLeaves(nil, patches[i]), patches[i+1])))
		}
		memory := sheets{shared: new(newArchive())}
		for range 40 {
			plain := flat{}
			memory = memory.emptied()
			for range 6 {
				i := r.IntN(len(logs))
				if a := logs[i][0]; r.IntN(4) == 0 {
					plain[a.at] = cell{bits: 1, set: true}
					memory.set(a.at, plain[a.at])
				}
				fits := plain.run(logs[i])
				require.Equal(t, fits, memory.fit(patches[i]))
				if !fits {
					refused++
					continue
				}
				memory.apply(patches[i])
				if fitted++; slices.ContainsFunc(patches[i], func(p *patch) bool { return p.height == tallest }) {
					tall++
				}
			}
			require.False(t, slices.ContainsFunc(slices.Concat(logs...), func(a access) bool { return memory.get(a.at) != plain[a.at] }))
		}
	}
	require.Greater(t, min(fitted, refused, tall), 100)
}
