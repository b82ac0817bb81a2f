"""Following each approved call to its end, and saying on its card what became of it."""

import asyncio
from dataclasses import dataclass

from bridge.core import exact_json
from bridge.gate import edit_notes, messages
from bridge.gate.approvals_api import Approvals
from bridge.gate.messages import Json, params_of

MAY_BE_HALF_DONE = "Some of it may have been done."
_TASK_NOTIFICATIONS = ("notifications/tasks", "notifications/tasks/status")


@dataclass(slots=True)
class _Task:
    """An approved call that the upstream has only begun. The client asks for its result later."""

    approval: Json
    is_reported: bool = False


class Outcomes:
    """Reports approved calls. The upstream's own words are left out, since the card's readers may not see them."""

    def __init__(self, approvals: Approvals) -> None:
        self._approvals = approvals
        # An approved call may stop to ask the client for input. Its next round is the same call, and needs no card.
        self._unfinished: dict[str, Json] = {}
        self._tasks: dict[str, _Task] = {}
        self.reports: set[asyncio.Task[None]] = set()

    def approval_to_go_on_with(self, request: Json) -> Json | None:
        params = params_of(request)
        if "inputResponses" not in params and "requestState" not in params:
            return None
        return self._unfinished.pop(_round(request, params.get("requestState")), None)

    def call_answered(self, request: Json, approval: Json, response: Json) -> bool:
        """Take the response to an approved call, and say whether a note was added to it."""
        result = messages.result_of(response)
        if result.get("resultType") == "input_required":
            self._unfinished[_round(request, result.get("requestState"))] = approval
            return False
        task = result if result.get("resultType") == "task" and "taskId" in result else result.get("task")
        if isinstance(task, dict) and "taskId" in task and "content" not in result:
            self._tasks[str(task["taskId"])] = _Task(approval)
            return self._follow(task)
        self.report(approval, *_ending(response))
        return _tell_of_edit(response, approval)

    def task_answered(self, request: Json, response: Json) -> bool:
        """Take the response to a request about a task, and say whether a note was added to it."""
        if request["method"] != "tasks/result":
            return self._follow(messages.result_of(response))
        task = self._tasks.get(str(params_of(request).get("taskId")))
        if task is None:
            return False
        if "result" in response:  # an error may be only this request's, while the task goes on
            self._report_task(task, *_ending(response))
        return _tell_of_edit(response, task.approval)

    def notified(self, notification: Json) -> bool:
        """Take any message that the upstream sent by itself, and say whether a note was added to it."""
        return notification.get("method") in _TASK_NOTIFICATIONS and self._follow(params_of(notification))

    def give_up(self) -> None:
        """Report what is still under way when the gate ends."""
        for task in self._tasks.values():
            self._report_task(task, "unknown", "The server took it as a task, and the gate ended first.")
        for approval in self._unfinished.values():
            self.report(approval, "failed", f"The server asked the agent for more, and got none. {MAY_BE_HALF_DONE}")

    def report(self, approval: Json | None, outcome: str, detail: str) -> None:
        if approval:
            task = asyncio.create_task(self._approvals.report(approval, outcome, detail))
            self.reports.add(task)
            task.add_done_callback(self.reports.discard)

    def _follow(self, state: Json) -> bool:
        task, status = self._tasks.get(str(state.get("taskId"))), state.get("status")
        if task is None:
            return False
        if status == "completed":
            self._report_task(task, *_ending({"result": state.get("result", {})}))
        elif status == "failed":
            self._report_task(task, "failed", f"The server's task failed. {MAY_BE_HALF_DONE}")
        elif status == "cancelled":
            self._report_task(task, "failed", f"The server's task was cancelled. {MAY_BE_HALF_DONE}")
        return _tell_of_edit(state, task.approval)

    def _report_task(self, task: _Task, outcome: str, detail: str) -> None:
        if not task.is_reported:
            task.is_reported = True
            self.report(task.approval, outcome, detail)


def _ending(response: Json) -> tuple[str, str]:
    """Give the outcome that a call's response shows, and its detail."""
    if cause := messages.why_not_delivered(response):
        return "not_made", cause
    if not isinstance(response.get("result"), dict):
        return "failed", f"The server, or the connection to it, gave an error. {MAY_BE_HALF_DONE}"
    if response["result"].get("isError"):
        return "failed", "The tool reported an error."
    return "ran", ""


def _tell_of_edit(response: Json, approval: Json) -> bool:
    if "message" in approval:
        edit_notes.add_to_response(response, approval["message"])
    return "message" in approval


def _round(request: Json, state: object) -> str:
    params = params_of(request)
    return exact_json.dumps([params["name"], params.get("arguments") or {}, state], sort_keys=True)
