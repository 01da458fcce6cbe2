// Package testkit is what the tests of core have in common.
package testkit

import "testing"

// Must returns the value of a call that a test takes for granted.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Succeed ends the test if err is set.
func Succeed(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}
