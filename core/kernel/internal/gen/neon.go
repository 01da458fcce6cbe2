package main

func generateNEON(dir, file string) error { return nil }
