package machine

import "slices"

// KeepFrames sets whether a failure that reaches Go keeps its calls and their
// variables, for [Runtime.FramesOf], and returns the earlier setting. That costs
// a copy of the stack, and keeps what it held alive.
func (r *Runtime) KeepFrames(keep bool) (before bool) {
	before, r.keepFrames = r.keepFrames, keep
	return before
}

// FramesOf returns the calls that were in progress, innermost first, when the latest
// error that [Runtime.Do] returned was raised, if err is that error. They stay valid.
func (r *Runtime) FramesOf(err error) (frames []Frame) {
	if failure, ok := r.failureIn(err); ok {
		for _, t := range failure.remains {
			frames = slices.AppendSeq(frames, t.Frames())
		}
	}
	return frames
}

// keep adds a copy of the thread to a failure that is about to unwind it.
func (t *Thread) keep(f *Failure) {
	if t.rt.keepFrames && f.Stack == nil {
		stack := slices.Clone(t.stack[:min(t.extent(), len(t.stack))])
		f.remains = append(f.remains, &Thread{rt: t.rt, pc: t.pc, base: t.base, stack: stack, frames: slices.Clone(t.frames)})
	}
}
