package linalg

import (
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/lapack/gonum"
)

// lapack64 is called directly, so that a host's lapack64.Use has no say here.
var lapack64 gonum.Implementation

const (
	// A matrix of up to this many elements is factored in a few milliseconds.
	quickElements = 48 * 48

	pollInterval = 10 * time.Millisecond
)

// needFinite refuses NaN and infinity, on which an iteration has no reason to
// end. It returns the largest magnitude in m.
func (j *job) needFinite(m dense) (largest float64) {
	for i := 0; i < m.Rows && j.running(); i++ {
		for _, value := range m.row(i) {
			if size := math.Abs(value); !(size <= math.MaxFloat64) {
				j.err = illPosed("A should be finite, but contains %v", value)
				break
			} else if size > largest {
				largest = size
			}
		}
	}
	return largest
}

// normalize checks that m is finite. If squares of its elements could overflow or
// vanish it scales them, exactly, and returns the power of two that undoes that.
func (j *job) normalize(m dense) (exponent int) {
	if _, exponent = math.Frexp(j.needFinite(m)); -400 < exponent && exponent < 400 {
		return 0
	}
	for i := 0; i < m.Rows && j.running(); i++ {
		scaleByPower(m.row(i), -exponent)
	}
	return exponent
}

func scaleByPower(values []float64, exponent int) {
	for i, value := range values {
		values[i] = math.Ldexp(value, exponent)
	}
}

// detach runs a step in gonum on the matrix m. If the Env says stop first, the
// step runs on alone, so it must touch only private memory, and not the job.
func (j *job) detach(m dense, step func() error) {
	if !j.ok() {
		return
	}
	if m.Rows*m.Cols <= quickElements || j.env == nil || j.env.Stop == nil {
		j.err = guarded(step)
		return
	}
	if j.err = j.env.Err(); !j.ok() {
		return
	}
	done := make(chan error, 1)
	go func() { done <- guarded(step) }()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for j.ok() {
		select {
		case j.err = <-done:
			return
		case <-ticker.C:
			j.err = j.env.Err()
		}
	}
}

// guarded turns gonum's panics into errors. Its arguments are checked beforehand,
// but it also panics at a NaN that overflow made on the way.
func guarded(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = illPosed("%s", fmt.Sprint(cause))
		}
	}()
	return step()
}

// withWorkspace detaches a LAPACK routine that is first asked, with a length of
// -1, how much scratch memory it wants. The routine reports whether it converged.
func (j *job) withWorkspace(m dense, routine func(scratch []float64, length int) bool) {
	wanted := make([]float64, 1)
	j.do(func() error {
		routine(wanted, -1)
		return nil
	})
	scratch := j.vector(int(wanted[0]))
	j.detach(m, func() error { return converged(routine(scratch, len(scratch))) })
}

func converged(ok bool) error {
	if !ok {
		return illPosed("the iteration did not converge")
	}
	return nil
}
