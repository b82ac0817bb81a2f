"""What rules have decided. Each is known by its name in the team file."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from storage.models.columns import NEVER_REUSED, moment, serial


class RuleCount(SQLModel, table=True):
    """How often a rule has allowed, asked or denied, on one route."""

    __tablename__ = "rule_counts"

    rule: str = Field(primary_key=True)
    decision: str = Field(primary_key=True)
    route: str = Field(primary_key=True)
    uses: int
    last_used_at: float = moment()


class RuleUse(SQLModel, table=True):
    """A call that a rule with `at_most` has allowed."""

    __tablename__ = "rule_uses"
    __table_args__ = (Index("uses_by_rule", "rule", "nth"), NEVER_REUSED)

    number: int = serial()
    rule: str
    nth: int  # among this rule's, so that the limit is checked by one look, however high it is
    at: float = moment()


class RuledCall(SQLModel, table=True):
    """A call with a callId that a rule allowed. It has no question, by which a repeat could be known."""

    __tablename__ = "ruled_calls"

    key: str = Field(primary_key=True)  # the agent's name, a space and the callId
    rule: str
    fingerprint: str
    returned_at: float = moment()
