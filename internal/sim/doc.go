// Package sim holds a seeded simulation of the turn machine: posts, model faults, cancels, retries,
// store errors and crashes in random order, on each store. It is all tests.
//
// CROWS_TEST_SCHEDULES sets how many schedules run, and CROWS_TEST_SEED the first one's seed.
package sim
