"""Passing lines between the client and the upstream, and holding the calls that need an approval."""

import asyncio
import json
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from bridge.cli.approvals_api import Approvals
from bridge.cli.gate import messages
from bridge.cli.gate.messages import Json, key_of, params_of
from bridge.cli.gate.rules import Rules
from bridge.cli.gate.upstream import Upstream

SLOW_SECONDS = 30  # after which an unanswered request is warned of
EXIT_SECONDS = 2
_LONG_LIVED = ("subscriptions/listen", "tasks/result")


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
        # An approved call may stop to ask the client for input. Its next round is the same call, and needs no card.
        self._unfinished: dict[str, Json] = {}
        self._reports: set[asyncio.Task[None]] = set()
        self._tools: set[str] = set()
        self._client_gone = asyncio.Event()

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
            self._report(
                sent.approval,
                "failed",
                "The connection ended before the server answered. Some of it may have been done.",
            )
        for task in (upstream, watching):
            task.cancel()
        await asyncio.wait([upstream, *self._reports], timeout=EXIT_SECONDS * 2)
        await self._approvals.close()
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
        _warn(how)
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
                self._report(
                    sent.approval,
                    "failed",
                    "The agent gave up before the server answered. Some of it may have been done.",
                )
            if held := self._held.pop(key, None):
                held.task.cancel()
            return held is not None
        name = params.get("name")
        if not messages.is_tool_call(message) or (isinstance(name, str) and not self._rules.gates(name)):
            return False
        if "id" not in message:
            _warn("A tool call with no id was dropped.")
        elif not isinstance(name, str) or not isinstance(params.get("arguments") or {}, dict):
            self._reply(messages.error(message["id"], messages.INVALID_PARAMS, "A call needs a name, and an object."))
        elif key_of(message["id"]) in self._held:
            self._reply(messages.error(message["id"], messages.INVALID_REQUEST, "A call with this id is waiting."))
        else:
            self._held[key_of(message["id"])] = _Held(message, asyncio.create_task(self._approve(message)))
        return True

    async def _approve(self, request: Json) -> None:
        params = params_of(request)
        goes_on = "inputResponses" in params or "requestState" in params
        result = self._unfinished.pop(_round(request, params.get("requestState")), None) if goes_on else None
        call = {**self._terms, "tool": params["name"], "input": params.get("arguments") or {}}
        result = result or await self._approvals.wait(call, self._hold)
        # Nothing below waits, so a call that has been cancelled is never made.
        del self._held[key_of(request["id"])]
        if result["decision"] == "allow":
            self._track(request, result)
            arguments = {"arguments": result["input"]} if result["input"] or "arguments" in params else {}
            self._upstream.send(messages.encoded({**request, "params": params | arguments}))
        elif result["decision"] == "deny":
            self._reply(messages.tool_error(request, f"Not approved, so the call was not made. {result['message']}"))
        else:
            said = "".join(f" {comment['by']} commented: {comment['text']}" for comment in result["comments"])
            text = f"This call waits for a person's approval ({result['ref']}), and has not been made."
            text += " Repeat it with the same arguments to go on waiting. That sends no second request."
            self._reply(messages.tool_error(request, text + said))

    def _track(self, message: Json, approval: Json | None = None) -> None:
        if "id" in message and "method" in message:
            self._sent[key_of(message["id"])] = _Sent(message, self._loop.time(), approval)

    def _from_upstream(self, line: bytes) -> None:
        batch = messages.from_upstream(line)
        for message in batch:
            sent = None if "method" in message else self._sent.pop(key_of(message.get("id")), None)
            if sent and sent.request["method"] == "tools/list":
                self._check_patterns(sent.request, message.get("result"))
            elif sent and sent.approval and (noted := self._concluded(sent.request, sent.approval, message)):
                line = messages.encoded(noted)  # an approved call is sent alone, and so is answered alone
        self._write(line)

    def _concluded(self, request: Json, approval: Json, response: Json) -> Json | None:
        """Report an approved call, and give its response with a note if the person had edited it."""
        result = response.get("result")
        if isinstance(result, dict) and result.get("resultType") == "input_required":
            self._unfinished[_round(request, result.get("requestState"))] = approval
            return None
        failure = messages.failure_of(response)
        self._report(approval, "failed" if failure else "ran", failure or "")
        return messages.with_note(response, approval["message"]) if "message" in approval else None

    def _check_patterns(self, request: Json, result: Any) -> None:
        with suppress(KeyError, TypeError):
            earlier = self._tools if params_of(request).get("cursor") else set()
            self._tools = earlier | {str(tool["name"]) for tool in result["tools"]}
            names = ", ".join(sorted(self._tools))
            for pattern in () if result.get("nextCursor") else self._rules.unmatched(self._tools):
                _warn(f"--ask {pattern!r} matches no tool, so it gates nothing. The tools are: {names}.")

    async def _warn_of_slow_requests(self) -> None:
        while True:
            await asyncio.sleep(SLOW_SECONDS / 6)
            for sent in self._sent.values():
                if self._loop.time() - sent.at > SLOW_SECONDS and sent.request["method"] not in _LONG_LIVED:
                    _warn(f"The server behind it has not answered {sent.request['method']} for {SLOW_SECONDS} seconds.")
                    sent.at = float("inf")

    def _report(self, approval: Json | None, outcome: str, detail: str) -> None:
        if approval:
            task = asyncio.create_task(self._approvals.report(approval, outcome, detail))
            self._reports.add(task)
            task.add_done_callback(self._reports.discard)

    def _reply(self, message: Json) -> None:
        self._write(messages.encoded(message))

    def _write(self, line: bytes) -> None:
        try:
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()
        except OSError:
            self._loop.call_soon(self._leave)


def _round(request: Json, state: object) -> str:
    params = params_of(request)
    return json.dumps([params["name"], params.get("arguments") or {}, state], sort_keys=True)


def _warn(text: str) -> None:
    print(f"askbridge gate: {text}", file=sys.stderr, flush=True)
