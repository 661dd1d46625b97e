// Package released keeps stores that released versions of Crows made, and tests that this version
// opens each. They are never changed or removed. When a release changes what is stored, add a pair:
//
//	go test ./internal/store/storetest/released -run TestMake -make NAME
package released
