// Package docs holds the manual, and the tests that keep it true. It has no API.
package docs

//go:generate go test -run TestReference -update
