"""How long to wait before trying again."""

import random


def backoff(failures: int, *, first: float, longest: float) -> float:
    """Seconds to wait after this many failures in a row. It doubles each time, with jitter."""
    return min(longest, first * 2.0 ** min(failures - 1, 30)) * random.uniform(0.7, 1.0)
