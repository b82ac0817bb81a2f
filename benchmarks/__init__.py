"""Benchmarks, the fault run and the fuzz target. Run each as `python -m benchmarks.NAME`."""
