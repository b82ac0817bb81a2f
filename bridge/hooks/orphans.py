"""Noticing that the agent program which started a hook is gone."""

import select
import sys


def is_orphan() -> bool:
    """Say whether nothing reads this hook's output any more. Its parent may be a shell, or init, and live on."""
    if not hasattr(select, "poll"):
        return False
    output = select.poll()
    output.register(sys.stdout, select.POLLHUP)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in output.poll(0))
