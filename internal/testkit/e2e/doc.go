// Package e2e tests Crows as a process: killed, signalled, short of disk, and on a real model.
//
// The quick tests run this package's own binary as crows, which saves linking a second one. The
// opt-in ones build cmd/crows:
//
//	CROWS_TEST_SOAK=1 go test -timeout 30m -v -run Soak ./internal/testkit/e2e   # CROWS_TEST_SOAK_ROUNDS, default 200
//	CROWS_TEST_MODEL_URL=http://127.0.0.1:11434/v1 CROWS_TEST_MODEL=NAME go test -timeout 60m -v -run RealModel ./internal/testkit/e2e
package e2e
