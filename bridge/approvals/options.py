"""An approval's three options, and which of them its answer is."""

from storage.models import Question

ALLOW = "allow"
DENY = "deny"
ALLOW_SESSION = "allow_session"


def allows(question: Question) -> bool:
    return question.outcome is not None and question.outcome["values"] in ([ALLOW], [ALLOW_SESSION])


def gives_grant(question: Question) -> bool:
    return question.outcome is not None and question.outcome["values"] == [ALLOW_SESSION]
