package torch

import (
	"time"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

// clocks is a reading of the wall clock and of the process's two CPU clocks, or
// the difference of two readings.
type clocks struct{ real, user, sys time.Duration }

// A stopwatch adds up the time for which it has run.
type stopwatch struct {
	running bool
	earlier clocks // from before it last started

	started             time.Time
	startUser, startSys time.Duration
}

func (*stopwatch) TypeName() string { return "torch.Timer" }

func (s *stopwatch) restart(earlier clocks) {
	s.earlier, s.started = earlier, time.Now()
	s.startUser, s.startSys = processTimes()
}

func (s *stopwatch) elapsed() clocks {
	total := s.earlier
	if s.running {
		user, sys := processTimes()
		total.real += time.Since(s.started)
		total.user += user - s.startUser
		total.sys += sys - s.startSys
	}
	return total
}

func (s *stopwatch) reset() { s.restart(clocks{}) }

func (s *stopwatch) stop() { s.earlier, s.running = s.elapsed(), false }

func (s *stopwatch) resume() {
	s.restart(s.elapsed())
	s.running = true
}

func timerClass() sig.Class {
	chained := func(action func(*stopwatch)) []sig.Form {
		return sig.One("*timer:torch.Timer", sig.On(func(_ *sig.Call, s *stopwatch) error {
			action(s)
			return nil
		}))
	}
	return sig.Class{
		Name: "torch.Timer",
		// Models hold timers, which Torch7's nn saves with no contents. A loaded one starts afresh.
		Type: &elem.Type{Name: "torch.Timer", Version: 1, Unshared: true,
			New: func() elem.Object {
				s := new(stopwatch)
				s.resume()
				return s
			},
			Write: func(elem.Object, elem.Writer) error { return nil },
			Read:  func(elem.Object, elem.Reader, int) error { return nil }},
		Doc: "A stopwatch, which starts as it is made.",
		New: sig.One("", func(c *sig.Call) error {
			s := new(stopwatch)
			s.resume()
			return c.ReturnObject(s, nil)
		}),
		Methods: []sig.Func{
			{Name: "reset", Doc: "Sets the time to zero, without starting or stopping.", Forms: chained((*stopwatch).reset)},
			{Name: "stop", Doc: "Stops counting.", Forms: chained((*stopwatch).stop)},
			{Name: "resume", Doc: "Counts on from where it stopped.", Forms: chained((*stopwatch).resume)},
			{Name: "time", Doc: "Returns the seconds counted: real on the wall clock, and user and sys of the whole process's CPU time.",
				Forms: sig.One("timer:torch.Timer", sig.On(func(c *sig.Call, s *stopwatch) error {
					elapsed, seconds := s.elapsed(), machine.NewTable(0, 3)
					seconds.SetString("real", machine.Number(elapsed.real.Seconds()))
					seconds.SetString("user", machine.Number(elapsed.user.Seconds()))
					seconds.SetString("sys", machine.Number(elapsed.sys.Seconds()))
					return c.Return(seconds.Value())
				}))},
			{Name: "__tostring__", Doc: "Says whether it is running.",
				Forms: sig.One("timer:torch.Timer", sig.On(func(c *sig.Call, s *stopwatch) error {
					if s.running {
						return c.ReturnString("torch.Timer [status: running]")
					}
					return c.ReturnString("torch.Timer [status: stopped]")
				}))},
		},
	}
}

func timerFunctions() []sig.Func {
	now := func() float64 { return float64(time.Now().UnixMicro()) / 1e6 }
	return []sig.Func{
		{Name: "tic", Doc: "Returns the time, in seconds since 1970.",
			Forms: sig.One("", func(c *sig.Call) error { return c.ReturnFloat(now()) })},
		{Name: "toc", Doc: "Returns the seconds since a time from tic.",
			Forms: sig.One("start:number", func(c *sig.Call) error { return c.ReturnFloat(now() - c.Float(0)) })},
	}
}
