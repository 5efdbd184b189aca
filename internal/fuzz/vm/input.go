package vm

// input returns what an instruction takes from outside: usual, but for what a level says of the open bits.
// Only the free ones can differ from what is stored with no assumption.
func (r *Machine) input(o *op, stored, usual, open, free uint64) value {
	level := r.levelOf(o)
	if level.Drift != 0 {
		r.drifts++
		level.Bits, r.digest = level.Bits+uint64(level.Drift*r.drifts), r.digest+1
	}
	v := value{bits: usual ^ (usual^level.Bits)&level.Mask&open}
	r.assumed = r.assumed || (v.bits^stored)&^free != 0
	if r.recorder != nil && v.bits != stored {
		r.recorder.input(r.activation, o.instr, v.bits)
	}
	if r.taint != nil && open != 0 {
		reading := Reading{Level: Level{Instr: o.instr.ID, Mask: level.Mask | free, Bits: v.bits}, Cue: -1, activation: r.activation, open: open, free: free}
		if n := len(r.nest); n > 0 {
			reading.Cue = r.nest[n-1].cue
		}
		v.label = r.taint.read(reading)
	}
	v.bits &= o.mask
	return v
}

func (r *Machine) levelOf(o *op) Level {
	id := o.instr.ID
	for i := len(r.script.Settings) - 1; o.trapped && i >= 0; i-- {
		if s := &r.script.Settings[i]; s.Instr == id && s.Count == r.counts[id]-1 {
			if s.Lasts {
				r.steady[id] = s.Level
			}
			r.stimulate() // the next turn of a polling loop may well differ
			return s.Level
		}
	}
	if n := len(r.nest); n > 0 && r.nest[n-1].cue >= 0 {
		for _, level := range r.script.Cue(r.nest[n-1].cue).Levels {
			if level.Instr == id {
				return level
			}
		}
	}
	return r.steady[id]
}
