"""Ids for rows of which there are many."""

from uuid6 import uuid7


def new_id() -> str:
    """Give a UUID that begins with the time. Its indexes then grow at one end, so a commit writes fewer pages."""
    return str(uuid7())
