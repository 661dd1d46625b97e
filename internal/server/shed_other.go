//go:build !linux

package server

func shedStartup() {}
