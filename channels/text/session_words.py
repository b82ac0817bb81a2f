"""What people are told of a session, and of whether its agent has their answer."""

from channels.session_values import Pickup, SessionView
from channels.text.plain import one_line, shorten
from channels.values import Prompt

LONGEST_NAME = 60
_WHY_NOT_READ: dict[Pickup, str] = {
    "waking": "the agent is being woken.",
    "busy": "the agent gets it after its present step.",
    "told": "the agent has been told to read it.",
    "out_of_touch": "the session is out of touch, as when its machine sleeps. It is told when it is back.",
    "cannot_wake": "this agent cannot be woken. It is told at its next turn.",
    "no_session": "this agent cannot be woken. It gets it when it next looks.",
    "stopped": "the session is stopped. It is told when it is resumed.",
    "ended": "the session has ended. It is told if it is resumed.",
}
_OF_A_NOTICE: dict[Pickup, str] = {
    "read": "Delivered: the agent has read your words.",
    "expired": "Expired: the agent did not read your words within an hour, and will not get them.",
    "user_is_back": "Settled: the user is back at the terminal.",
}


def title(session: SessionView) -> str:
    """Name a session by its folder, as in "shop (S-3)"."""
    if not session.name:
        return session.ref
    return f"{shorten(one_line(session.name), LONGEST_NAME)} ({session.ref})"


def state(session: SessionView) -> str:
    if session.state == "stop_requested":
        return f"Stop requested by {session.stopped_by}"
    if session.state == "stopped":
        return f"Stopped by {session.stopped_by}"
    if session.state == "waiting":
        return "Waiting for an answer"
    return session.state.capitalize()


def pickup_line(prompt: Prompt) -> str:
    """Say whether the agent has the latest answer or comment. It is empty where the agent read that at once."""
    if prompt.pickup is None:
        return ""
    if prompt.is_notice and prompt.pickup in _OF_A_NOTICE:
        return _OF_A_NOTICE[prompt.pickup]
    if prompt.is_notice:
        return f"Queued: {_WHY_NOT_READ[prompt.pickup]}"
    what = "it" if prompt.outcome else "the comment"
    if prompt.pickup == "read":
        return f"The agent has picked {what} up."
    lead = "Not picked up yet" if prompt.outcome else "The comment is not picked up yet"
    return f"{lead}: {_WHY_NOT_READ[prompt.pickup]}"
