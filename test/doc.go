// Package test tries a flock from outside, on a real store and with scripted brains.
package test
