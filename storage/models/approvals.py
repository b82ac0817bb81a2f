"""Approvals, grants, and what links an agent program's hooks to their questions."""

from sqlmodel import Field, SQLModel

from storage.models.columns import document, long_text, moment, owning_question, partial
from storage.types import Circumstances


class Approval(SQLModel, table=True):
    """The exact action that a question is bound to, and who has been given its outcome."""

    __tablename__ = "approvals"
    __table_args__ = (partial("approvals_by_grant", "grant_id", where="grant_id IS NOT NULL"),)

    question_id: str = owning_question(primary_key=True)
    input: str = long_text()  # as ASCII JSON, which holds any string
    returned_at: float | None = moment()
    returned_to: str | None  # the caller's waiterId
    reported: str | None  # ran, failed, unknown, not_made, taken_back or restored
    tool: str | None = long_text()
    grant_id: str | None  # the grant that allowed it while it waited
    ends_if_abandoned: bool | None
    nobody_reached: bool | None  # that is why it was withdrawn
    circumstances: Circumstances | None = document()  # for `rules replay`. Formats before 0015 have none


class Grant(SQLModel, table=True):
    """What an approval's "Allow for this session" covers. It is in force by its question's `granted_until`."""

    __tablename__ = "grants"

    question_id: str = owning_question(primary_key=True)
    scope: str = Field(index=True)  # a hash of the agent, the session, the route and what is covered
    covers: str = long_text()
    wider_scope: str | None = Field(index=True)  # of its fourth option. If that is chosen, it becomes `scope`
    wider_covers: str | None = long_text()


class GrantedCall(SQLModel, table=True):
    """A call with a callId that a grant allowed. It has no question of its own, by which a repeat could be known."""

    __tablename__ = "granted_calls"

    key: str = Field(primary_key=True)  # the agent's name, a space and the callId
    question_id: str = owning_question()  # the grant's
    fingerprint: str
    returned_at: float = moment()
    reported: bool


class TerminalPrompt(SQLModel, table=True):
    """A prompt that the terminal shows too. The hook that reports its call's run finds it by `key`."""

    __tablename__ = "terminal_prompts"

    key: str = Field(primary_key=True)
    question_id: str = owning_question()
    asked: list[str] = document()  # the ids of the questions that stand for it
    needs_allow: bool  # its call should not have run without one
    edit_note: str | None = long_text()  # what the model is still to be told of an edit


class HookWait(SQLModel, table=True):
    """The questions that one run of a hook waits for, which it finds again after the server's restart."""

    __tablename__ = "hook_waits"

    key: str = Field(primary_key=True)  # the agent's name, a colon and the hook's waiter id
    question_id: str = owning_question()
    asked: list[str] = document()
