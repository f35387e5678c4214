"""Real processes, servers and browsers, for tests and benchmarks."""
