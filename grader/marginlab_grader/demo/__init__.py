"""A simulated class, for `marginlab demo`, the tests and the benchmarks."""
