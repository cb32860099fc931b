"""Every figure in the docs, beside its peer's: `python -m benchmarks DATA [AREA...]`."""
