"""What people are told of a session, and of whether its agent has their answer."""

from channels.session_values import Pickup, SessionView
from channels.text.plain import one_line, shorten
from channels.values import Prompt, Receipt

LONGEST_NAME = 60
LONGEST_LABEL = 30  # in a notification or a subject, where the question must still be seen
LONGEST_FOLDER = 100
KEPT_HERE = "Your messages to this session are kept here."  # the notice of a session that has sent none
STOP_EFFECT = "It runs no more tools until someone resumes it. Its grants end, and its open approvals are withdrawn."
_WHY_NOT_READ: dict[Pickup, str] = {
    "waking": "the agent is being woken.",
    "busy": "the agent gets it after its present step.",
    "told": "the agent has been told to read it.",
    "out_of_touch": "the session is out of touch, as when its machine sleeps. It is told when it is back.",
    "cannot_wake": "this agent cannot be woken. It is told at its next turn.",
    "no_session": "this agent cannot be woken. It gets it when it next looks.",
    "stopped": "the session is stopped. It is told after Resume.",
    "ended": "the session has ended. It is told only if someone opens it again at the terminal.",
    "revoked": "this agent's key was revoked, so it cannot read it.",
}
_SAYS_ENOUGH = ("user_is_back", "ended", "stopped", "cannot_wake", "revoked")  # so that a notice needs no hint as well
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
    if prompt.is_notice:
        return _of_a_notice(prompt.pickup)
    if prompt.pickup == "read" and prompt.outcome and prompt.execution_note:  # which says more
        return ""
    what = "it" if prompt.outcome else "the comment"
    if prompt.pickup == "read":
        return f"The agent has picked {what} up."
    lead = "Not picked up yet" if prompt.outcome else "The comment is not picked up yet"
    return f"{lead}: {_WHY_NOT_READ[prompt.pickup]}"


def _of_a_notice(pickup: Pickup) -> str:
    if pickup in _OF_A_NOTICE:
        return _OF_A_NOTICE[pickup]
    return f"Queued: {_WHY_NOT_READ[pickup]}"


def is_held_up(prompt: Prompt) -> bool:
    """Say whether something that a person wrote has not reached the agent."""
    return prompt.pickup not in (None, "read", "user_is_back")


def label(prompt: Prompt) -> str:
    """Give the short name of a question's folder. It is empty if that is not known."""
    if prompt.agent_session is None:
        return ""
    return shorten(one_line(prompt.agent_session.name), LONGEST_LABEL)


def with_folder(lead: str, prompt: Prompt) -> str:
    """Add a question's folder to its ref or its agent, as in "Q-1 in shop"."""
    if name := label(prompt):
        return f"{lead} in {name}"
    return lead


def _on_host(session: SessionView) -> str:
    if not session.host:
        return ""
    return f" on {shorten(one_line(session.host), LONGEST_NAME)}"


def program(session: SessionView) -> str:
    """Say which agent runs a session and where, as in "claude-code on desk"."""
    return session.agent + _on_host(session)


def whereabouts(session: SessionView) -> str:
    """Give a session's agent, host and folder. A long folder keeps its end."""
    folder = one_line(session.folder)
    if not folder:
        return program(session)
    if len(folder) > LONGEST_FOLDER:
        folder = "…" + folder[1 - LONGEST_FOLDER :]
    return f"{program(session)} · {folder}"


def remarks(session: SessionView) -> list[str]:
    """List what else a row says of a session: what became of an instruction, and why it has no Stop."""
    lines = []
    if session.notice_pickup:
        lines.append(_of_a_notice(session.notice_pickup))
    if not session.is_followed and session.state in ("working", "waiting", "idle"):
        lines.append("It is not followed, so it has no Stop.")
    return lines


def notice_heading(prompt: Prompt, session: SessionView) -> str:
    """Head a notice that is for a session's owner."""
    place = title(session) + _on_host(session)
    if prompt.question == KEPT_HERE:
        return f"{prompt.agent} in {place}"
    return f"{prompt.agent} ended its turn in {place}"


def obstacle(session: SessionView) -> str:
    """Say why an instruction would not reach a session now. It is empty if nothing is in the way."""
    if session.state == "ended":
        return "This session has ended. It gets your words only if it is opened again at the terminal within an hour."
    if session.can_resume:
        return "This session is stopped. It gets your words only if it is resumed within an hour."
    if not session.can_wake:
        return "This agent cannot be woken. It gets your words only if it takes a turn within an hour."
    return ""


def notice_warning(prompt: Prompt) -> str:
    """Say why a reply to an owner's notice would not reach its session, unless its pickup line says so."""
    if prompt.agent_session is None or prompt.pickup in _SAYS_ENOUGH:
        return ""
    return obstacle(prompt.agent_session)


def notice_hint(prompt: Prompt, how: str) -> str:
    """Tell an owner what a reply to a notice does. `how` begins the sentence, as in "Reply in the thread"."""
    session = prompt.agent_session
    if warning := notice_warning(prompt):
        return warning
    if prompt.pickup in _SAYS_ENOUGH:
        return ""
    is_superseded = session and session.is_followed and not prompt.has_session_controls
    if is_superseded:  # it is not redrawn when the session changes, so a hint would go stale
        return ""
    return f"{how} to tell it what to do next."


def lasting_message(receipt: Receipt, prompt: Prompt | None) -> str:
    """Give a receipt's message for a place that is not redrawn, where "Queued" would soon be untrue."""
    if prompt and prompt.is_for_owner and receipt.kind == "noted" and is_held_up(prompt):
        return f"Your words were taken. {prompt.ref} shows whether the agent has them."
    return receipt.message
