// Package bench measures Crows as a nest grows and under load. With -short it uses small sizes.
// bench/README.md has the method.
package bench
