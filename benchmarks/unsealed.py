"""askbridge with the sealing of events left out, for `benchmarks.record` to compare with."""

import runpy

from bridge.core import sealing

if __name__ == "__main__":
    sealing.seal_of = lambda *_: {"prev": "", "hash": "", "mac": ""}  # type: ignore[assignment]
    sealing.is_own = lambda *_: True  # type: ignore[assignment]
    runpy.run_module("bridge", run_name="__main__")
