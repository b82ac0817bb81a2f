"""The arguments of `record_decision`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bridge.core.arguments import MAX_TITLE, Arguments, Id, Items, Text, from_json_text


class Considered(Arguments):
    title: str = Field(max_length=MAX_TITLE)
    pros: Items = Field([])
    cons: Items = Field([])


def _considered(given: Any) -> Any:
    given = from_json_text(given)
    return [{"title": item} if isinstance(item, str) else item for item in given] if isinstance(given, list) else given


class DecisionArguments(Arguments):
    id: Id | None = Field(None, description="Verdict: the task's id.")
    decision: Literal["accepted", "rework", "dropped", "deferred"] | None = Field(None, description="Verdict.")
    note: Text = Field(None, description="Verdict: the user's words. Needed for rework.")

    title: str | None = Field(None, max_length=MAX_TITLE, description="Record: what was decided about.")
    outcome: Text = Field(None, description="Record: what was chosen, and why.")
    kind: Literal["madr", "lesson"] = "madr"
    status: Literal["accepted", "proposed", "rejected", "deprecated"] = "accepted"
    context: Text = Field(None, description="Record: the problem.")
    options: Annotated[list[Considered], BeforeValidator(_considered)] = Field([], max_length=10)
    consequences: Text = None
    confirmation: Text = Field(None, description="Record: when to revisit it.")
    supersedes_id: Id | None = Field(None, description="Record: the decision that this replaces.")
    project: Id | None = None
    task_id: Id | None = Field(None, description="Record: the task that it came from.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True))
        verdict = given & {"id", "decision", "note"}
        if bool(verdict) == bool(given - verdict):
            raise ValueError(
                "Give either a verdict (`id`, `decision`, `note`) or a record (`title`, `outcome`, …), not both."
            )
        if verdict and not (self.id and self.decision):
            raise ValueError("A verdict needs the task's `id` and a `decision`.")
        if self.decision == "rework" and not self.note:
            raise ValueError("`rework` needs a `note` that says what to change.")
        if not verdict and not (self.title and self.outcome):
            raise ValueError("A record needs a `title` and an `outcome`.")
        return self
