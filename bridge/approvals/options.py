"""An approval's options, and which of them its answer is."""

from storage.models import Question

ALLOW = "allow"
DENY = "deny"
ALLOW_SESSION = "allow_session"
ALLOW_PRESET = "allow_preset"
ALLOW_ANY_INPUT = "allow_any_input"
WIDER_GRANTS = (ALLOW_PRESET, ALLOW_ANY_INPUT)
GRANTS = (ALLOW_SESSION, *WIDER_GRANTS)


def allows(question: Question) -> bool:
    return _chosen(question) in (ALLOW, *GRANTS)


def gives_grant(question: Question) -> bool:
    return _chosen(question) in GRANTS


def gives_wider_grant(question: Question) -> bool:
    return _chosen(question) in WIDER_GRANTS


def _chosen(question: Question) -> str | None:
    if question.outcome is None or len(question.outcome["values"]) != 1:
        return None
    return question.outcome["values"][0]
