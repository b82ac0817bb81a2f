"""Approvals and grants."""

from sqlmodel import Field, SQLModel

from storage.models.columns import long_text, moment, partial


class Approval(SQLModel, table=True):
    """The exact action that a question is bound to, and who has been given its outcome."""

    __tablename__ = "approvals"
    __table_args__ = (partial("approvals_by_grant", "grant_id", where="grant_id IS NOT NULL"),)

    question_id: str = Field(primary_key=True, foreign_key="questions.id", ondelete="CASCADE")
    input: str = long_text()  # as ASCII JSON, which holds any string
    returned_at: float | None = moment()
    returned_to: str | None  # the caller's waiterId
    reported: str | None  # ran, failed, unknown, not_made, taken_back or restored
    tool: str | None = long_text()
    grant_id: str | None  # the grant that allowed it while it waited
    ends_if_abandoned: bool | None


class Grant(SQLModel, table=True):
    """What an approval's "Allow for this session" covers. It is in force by its question's `granted_until`."""

    __tablename__ = "grants"

    question_id: str = Field(primary_key=True, foreign_key="questions.id", ondelete="CASCADE")
    scope: str = Field(index=True)  # a hash of the agent, the session, the route and what is covered
    covers: str = long_text()


class GrantedCall(SQLModel, table=True):
    """A call with a callId that a grant allowed. It has no question of its own, by which a repeat could be known."""

    __tablename__ = "granted_calls"

    key: str = Field(primary_key=True)  # the agent's name, a space and the callId
    question_id: str = Field(foreign_key="questions.id", ondelete="CASCADE", index=True)  # the grant's
    fingerprint: str
    returned_at: float = moment()
    reported: bool
