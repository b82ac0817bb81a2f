"""Passing lines between the client and the upstream, and holding the calls that need an approval."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from bridge.approvals import paths
from bridge.gate import edit_notes, messages
from bridge.gate.approvals_api import Approvals
from bridge.gate.messages import Json, key_of, params_of
from bridge.gate.outcomes import MAY_BE_HALF_DONE, Outcomes
from bridge.gate.output import Output
from bridge.gate.rules import Rules
from bridge.gate.upstream import Upstream

SLOW_SECONDS = 30  # after which an unanswered request is warned of
EXIT_SECONDS = 2
_LONG_LIVED = ("subscriptions/listen", "tasks/result")
_PATH_MOVED = "While it waited, its path came to lead to another file than the card showed."


@dataclass(slots=True)
class _Sent:
    """A request that the upstream has not answered yet."""

    request: Json
    at: float
    approval: Json | None = None


class _Held(NamedTuple):
    """A call that waits for its approval."""

    request: Json
    task: asyncio.Task[None]


class Gate:
    """Stands between one client and one upstream."""

    def __init__(self, upstream: Upstream, approvals: Approvals, rules: Rules, terms: Json, hold: float) -> None:
        """`terms` go with every request for an approval."""
        self._upstream, self._approvals, self._rules, self._terms, self._hold = upstream, approvals, rules, terms, hold
        self._sent: dict[str, _Sent] = {}
        self._held: dict[str, _Held] = {}
        self._outcomes = Outcomes(approvals)
        self._tools: set[str] = set()
        self._not_editable: set[str] = set()  # tools whose results have no room to tell the model of an edit
        self._client_gone = asyncio.Event()
        self._client = Output(sys.stdout.fileno(), on_broken=self._leave)
        self._log = Output(sys.stderr.fileno())

    async def run(self) -> int:
        """Relay until either side ends, and give the exit code."""
        loop = self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._read_client, daemon=True).start()
        with suppress(NotImplementedError):
            for stop in (signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(stop, self._leave)
        upstream, gone = (
            asyncio.create_task(self._upstream.run(self._from_upstream)),
            asyncio.create_task(self._client_gone.wait()),
        )
        watching = asyncio.create_task(self._warn_of_slow_requests())
        await asyncio.wait((upstream, gone), return_when=asyncio.FIRST_COMPLETED)
        if gone.done():
            self._upstream.finish()
            await asyncio.wait([upstream], timeout=EXIT_SECONDS if self._sent else EXIT_SECONDS / 4)
        else:
            self._upstream_ended(upstream.result())
        for sent in self._sent.values():
            detail = f"The connection ended before the server answered. {MAY_BE_HALF_DONE}"
            self._outcomes.report(sent.approval, "unknown", detail)
        self._outcomes.give_up()
        for task in (upstream, watching):
            task.cancel()
        await asyncio.wait([upstream, *self._outcomes.reports], timeout=EXIT_SECONDS * 2)
        await self._approvals.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(self._client.drain(0), self._log.drain(0)), EXIT_SECONDS)
        return 0 if gone.done() else 1

    def _read_client(self) -> None:
        # Its own reader, since Python cannot exit while a thread holds the lock of sys.stdin.
        with suppress(RuntimeError, OSError):  # the loop has closed
            for line in open(os.dup(sys.stdin.fileno()), "rb"):  # noqa: SIM115
                self._loop.call_soon_threadsafe(self._from_client, line)
            self._loop.call_soon_threadsafe(self._leave)

    def _leave(self) -> None:
        """Stop waiting. The cards stay, and one that is allowed says that nothing ran."""
        self._client_gone.set()
        self._drop_held()

    def _upstream_ended(self, how: str) -> None:
        self._warn(how)
        for request in [*(sent.request for sent in self._sent.values()), *(h.request for h in self._held.values())]:
            self._reply(messages.error(request["id"], messages.UPSTREAM_ERROR, how))
        self._drop_held()

    def _drop_held(self) -> None:
        for held in self._held.values():
            held.task.cancel()
        self._held.clear()

    def _from_client(self, line: bytes) -> None:
        if not line.strip() or self._client_gone.is_set():
            return
        try:
            batch = messages.from_client(line)
        except messages.Unreadable as error:
            self._reply(messages.error(None, error.code, str(error)))
            return
        kept = [message for message in batch if not self._takes(message)]
        for message in kept:
            self._track(message)
        if len(kept) == len(batch):
            # A carriage return is a space in JSON, but some servers end a line at one.
            self._upstream.send(line.strip().replace(b"\r", b" "))
        for message in kept if len(kept) < len(batch) else ():
            self._upstream.send(messages.encoded(message))

    def _takes(self, message: Json) -> bool:
        """Deal with a message that must not pass, and say whether this is one."""
        params = params_of(message)
        if message.get("method") == "notifications/cancelled":
            key = key_of(params.get("requestId"))
            if sent := self._sent.pop(key, None):
                detail = f"The agent gave up before the server answered. {MAY_BE_HALF_DONE}"
                self._outcomes.report(sent.approval, "unknown", detail)
            if held := self._held.pop(key, None):
                held.task.cancel()
            return held is not None
        name = params.get("name")
        if not messages.is_tool_call(message) or (isinstance(name, str) and not self._rules.gates(name)):
            return False
        if "id" not in message:
            self._warn("A tool call with no id was dropped.")
        elif not isinstance(name, str) or not isinstance(params.get("arguments") or {}, dict):
            self._reply(messages.error(message["id"], messages.INVALID_PARAMS, "A call needs a name, and an object."))
        elif key_of(message["id"]) in self._held:
            self._reply(messages.error(message["id"], messages.INVALID_REQUEST, "A call with this id is waiting."))
        else:
            self._held[key_of(message["id"])] = _Held(message, asyncio.create_task(self._approve(message)))
        return True

    async def _approve(self, request: Json) -> None:
        params = params_of(request)
        tool, given = params["name"], params.get("arguments") or {}
        links = paths.real_paths(tool, given, self._upstream.folders)
        call = {**self._terms, "tool": tool, "input": given, "realPaths": links}
        call["editable"] = tool not in self._not_editable
        result = self._outcomes.approval_to_go_on_with(request) or await self._approvals.wait(call, self._hold)
        # Nothing below waits, so a call that has been cancelled is never made.
        del self._held[key_of(request["id"])]
        if result["decision"] == "allow" and paths.real_paths(tool, given, self._upstream.folders) != links:
            self._outcomes.report(result, "not_made", _PATH_MOVED)
            self._reply(messages.tool_error(request, f"The call was not made. {_PATH_MOVED}"))
        elif result["decision"] == "allow":
            self._track(request, result)
            arguments = {"arguments": result["input"]} if result["input"] or "arguments" in params else {}
            self._upstream.send(messages.encoded({**request, "params": params | arguments}))
        elif result["decision"] == "deny":
            self._reply(messages.tool_error(request, f"Not approved, so the call was not made. {result['message']}"))
        elif result.get("interrupted"):
            self._reply(messages.tool_error(request, result["message"]))
        else:
            said = "".join(f" {comment['by']} commented: {comment['text']}" for comment in _automatic(result))
            text = f"This call waits for a person's approval ({result['ref']}), and has not been made."
            text += " Repeat it with the same arguments to go on waiting. That sends no second request."
            self._reply(messages.tool_error(request, text + said))

    def _track(self, message: Json, approval: Json | None = None) -> None:
        if "id" in message and "method" in message:
            self._sent[key_of(message["id"])] = _Sent(message, self._loop.time(), approval)

    async def _from_upstream(self, line: bytes) -> None:
        batch = messages.from_upstream(line)
        changed = [message for message in batch if self._follow(message)]
        for each in map(messages.encoded, batch) if changed else [line]:
            self._client.write(each)
        await self._client.drain()

    def _follow(self, message: Json) -> bool:
        """Act on a message of the upstream's, and say whether it was changed."""
        if "method" in message:
            return self._outcomes.notified(message)
        sent = self._sent.pop(key_of(message.get("id")), None)
        if sent is None:
            return False
        if sent.approval:
            return self._outcomes.call_answered(sent.request, sent.approval, message)
        if sent.request["method"].startswith("tasks/"):
            return self._outcomes.task_answered(sent.request, message)
        if sent.request["method"] == "tools/list":
            with suppress(KeyError, TypeError):
                self._check_patterns(sent.request, message["result"])
                return self._prepare_for_edits(message["result"]["tools"])
        return False

    def _check_patterns(self, request: Json, result: Json) -> None:
        earlier = self._tools if params_of(request).get("cursor") else set()
        self._tools = earlier | {str(tool["name"]) for tool in result["tools"]}
        names = ", ".join(sorted(self._tools))
        for pattern in () if result.get("nextCursor") else self._rules.unmatched(self._tools):
            self._warn(f"--ask {pattern!r} matches no tool, so it gates nothing. The tools are: {names}.")

    def _prepare_for_edits(self, tools: list[Json]) -> bool:
        """Make room in the gated tools' results for the note of an edit, and say whether any tool was changed."""
        schemas = {str(tool["name"]): tool.get("outputSchema") for tool in tools}
        gated = {name: schema for name, schema in schemas.items() if self._rules.gates(name)}
        self._not_editable |= {name for name, schema in gated.items() if not edit_notes.can_carry(schema)}
        return bool([name for name, schema in gated.items() if edit_notes.make_room(schema)])

    async def _warn_of_slow_requests(self) -> None:
        while True:
            await asyncio.sleep(SLOW_SECONDS / 6)
            for sent in self._sent.values():
                if self._loop.time() - sent.at > SLOW_SECONDS and sent.request["method"] not in _LONG_LIVED:
                    method = sent.request["method"]
                    self._warn(f"The server behind it has not answered {method} for {SLOW_SECONDS} seconds.")
                    sent.at = float("inf")

    def _reply(self, message: Json) -> None:
        self._client.write(messages.encoded(message))

    def _warn(self, text: str) -> None:
        self._log.write(f"askbridge gate: {text}".encode(errors="replace"))


def _automatic(result: Json) -> list[Json]:
    """Give the comments that interrupt no wait, and so have not been told."""
    return [comment for comment in result["comments"] if comment.get("soundsAutomatic")]
