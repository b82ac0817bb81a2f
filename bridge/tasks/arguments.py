"""The arguments of the task tools."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from bridge.core.arguments import MAX_TEXT, MAX_TITLE, Arguments, Attachments, Id, Items, Text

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
    attachments: Attachments = Field([])
    needs_review: bool = True


class WorkArguments(Arguments):
    limit: Limit = 20


class ContextArguments(Arguments):
    project: Id | None = None
    query: str | None = Field(None, max_length=500, description="Words to look for.")
    task_id: Id | None = None
    include_superseded: bool = False
    limit: Limit = 10
