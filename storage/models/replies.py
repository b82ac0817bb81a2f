"""What is kept of people's replies."""

from sqlmodel import Field, SQLModel

from storage.models.columns import document, moment


class Signature(SQLModel, table=True):
    """The lines that a person has confirmed as their signature, oldest first."""

    __tablename__ = "signatures"

    person: str = Field(primary_key=True)
    lines: list[str] = document()
    updated_at: float = moment()
