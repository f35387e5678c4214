"""Each module with a `measure(quick)` is a benchmark. It returns one flat dictionary of figures."""
