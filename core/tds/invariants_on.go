//go:build invariants

package tds

// invariants makes every change check the whole container.
const invariants = true
