"""Waits that were interrupted, so that a model could read a comment."""

from sqlmodel import Field, SQLModel

from storage.models.columns import owning_question


class Interruption(SQLModel, table=True):
    """A question whose call was sent back to its model. The model's repeat of that call finds it by `key`."""

    __tablename__ = "interruptions"

    question_id: str = owning_question(primary_key=True)
    key: str = Field(index=True)  # a hash of the agent, the conversation and the call
    waiter_id: str | None  # the wait that ended. If its response was lost, its retry is told the same
    comments_known: int  # how many comments the model had before that wait
