"""Each feature beside its peers: `uv run --group peers python -m benchmarks`."""
