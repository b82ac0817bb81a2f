"""The arguments of the task and decision tools."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bridge.core.arguments import Arguments, from_json_text
from bridge.questions.arguments import MAX_NAME

MAX_TITLE = 300
MAX_TEXT = 10_000


def _list_of_text(given: Any) -> Any:
    """One string is a list of one. An object, such as `{label, url}`, is written out."""
    given = from_json_text(given)
    items = given if isinstance(given, list) else [given]
    return [" ".join(map(str, item.values())) if isinstance(item, dict) else item for item in items]


def _as_text(given: Any) -> Any:
    return "\n".join(f"- {item}" for item in given) or None if isinstance(given, list) else given


Id = Annotated[str, Field(max_length=MAX_NAME)]
Text = Annotated[Annotated[str, Field(max_length=MAX_TEXT)] | None, BeforeValidator(_as_text)]
Items = Annotated[list[Annotated[str, Field(max_length=1_000)]], BeforeValidator(_list_of_text), Field(max_length=25)]
Limit = Annotated[int, Field(ge=1, description="The most items in each list, up to 100.")]


class StartArguments(Arguments):
    id: Id | None = Field(None, description="The task to claim or resume.")
    run_id: Id | None = Field(None, description="With `id`: the live run to take over, on purpose.")
    title: str | None = Field(None, max_length=MAX_TITLE, description="Creates a task.")
    project: Id | None = None
    description: Text = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if bool(self.id) == bool(self.title) or (self.project or self.description if self.id else self.run_id):
            raise ValueError(
                "Give either `id` (and perhaps `runId`) to claim a task, or `title` (and perhaps `project` and "
                "`description`) to create one."
            )
        return self


class ProgressArguments(Arguments):
    run_id: Id
    lease_token: Id
    note: str | None = Field(None, max_length=2_000, description="Where you are, for whoever continues.")


class CompleteArguments(Arguments):
    id: Id
    run_id: Id
    lease_token: Id
    summary: str = Field(max_length=MAX_TEXT, description="What was done, in Markdown.")
    not_done: Text = Field(None, description="What was left out or is untested.")
    artifacts: Items = Field([], description="Links or paths to look at.")
    needs_review: bool = True


class WorkArguments(Arguments):
    limit: Limit = 20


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


class ContextArguments(Arguments):
    project: Id | None = None
    query: str | None = Field(None, max_length=500, description="Words to look for.")
    task_id: Id | None = None
    include_superseded: bool = False
    limit: Limit = 10
