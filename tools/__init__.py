"""Developer tools: task generators, oracles and benchmarks."""
