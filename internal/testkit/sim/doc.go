// Package sim holds a seeded simulation of the turn machine: posts, workflows, model faults, tools,
// approvals, pins, erasures, deleted crows, cancels, retries, store errors and crashes in random
// order, with and without a daily limit, on each store. It is all tests.
//
// CROWS_TEST_SCHEDULES sets how many schedules run, and CROWS_TEST_SEED the first one's seed.
package sim
