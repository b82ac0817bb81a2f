"""`askbridge hook`: a command hook for agent programs that denies whenever it cannot get a decision.

It runs before every gated tool call, so it imports little and is dispatched before the command line loads.
Clients let a tool run when a hook fails or times out, so every way out of here is a decision or exit code 2.
A permission prompt is the exception: with no decision, the program asks at its own terminal.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from bridge.hooks import file_facts, formats, orphans, tool_names
from bridge.hooks.exchange import CONNECT_SECONDS, Connection, Pending, Response
from bridge.hooks.formats import Json, ToolCall
from bridge.hooks.terminal_dialog import TerminalPrompt
from bridge.settings import known_servers
from bridge.settings.environment import BYTE_ORDER_MARK

# Claude Code and Codex give a hook 600 seconds, and Gemini 60. This one ends first, with a denial.
WAIT_SECONDS, GEMINI_WAIT_SECONDS = 580, 50
RESTART_SECONDS = 120
REPORT_SECONDS = 3
POLL_SECONDS = 0.2
MARGIN_SECONDS = 1  # the server is told to give up so much sooner, so that the card can say why
BLOCKING_ERROR = 2
FLAGS = ("--url", "--wait", "--connection", "--delay", "--match")
PATH = "/hooks/claude-code"
NO_OPINION = "{}"  # it leaves the call to the client's own rules


class NoAnswer(Exception):
    """Why there is none. The model is told."""


class Away(NoAnswer):
    """The server did not answer, or said that it is stopping."""

    def __init__(self, message: str, *, was_reached: bool) -> None:
        super().__init__(message)
        self.was_reached = was_reached


def main(arguments: list[str]) -> int:
    try:
        text = sys.stdin.buffer.read().decode().removeprefix(BYTE_ORDER_MARK)
        body = json.loads(text)
        event = formats.event_of(body)
    except (ValueError, AttributeError, RecursionError):
        event = None
    if not isinstance(event, str):
        return _block("askbridge: expected an agent program's hook JSON on standard input.")
    if event in formats.EVENTS:
        call = formats.read(body)
        try:
            answer = _get_answer(call, text, body, _flags(arguments))
        except Exception as error:
            answer = _without_decision(call, str(error) or type(error).__name__)
        print(answer)
    elif event in formats.RAN_EVENTS:
        with suppress(Exception):  # the tool has run, so nothing depends on this but a card and a note
            report = {name: value for name, value in body.items() if name not in ("tool_response", "error")}
            told = _within(REPORT_SECONDS, partial(_request, _flags(arguments), "POST", PATH, json.dumps(report)))
            if told and told.body.decode() != NO_OPINION:
                print(told.body.decode())
    elif event == formats.CHECK_EVENT:
        try:
            _within(CONNECT_SECONDS, partial(_request, _flags(arguments), "GET", "/api/v1/questions?limit=1"))
        except Exception as error:
            return _block(str(error))
        print(json.dumps({"ok": True}))
    elif formats.may_precede_a_tool(body):
        known = ", ".join(formats.EVENTS)
        return _block(f"askbridge does not know the hook event {event!r}, so this is blocked. It knows {known}.")
    return 0


def _without_decision(call: ToolCall, why: str) -> str:
    if call.event == formats.PROMPT_EVENT:
        return NO_OPINION
    return json.dumps(formats.output(call, formats.deny(f"askbridge gave no decision, so this is denied: {why}")))


def _block(message: str) -> int:
    print(message, file=sys.stderr)
    return BLOCKING_ERROR


def _flags(arguments: list[str]) -> dict[str, str]:
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    if unknown := set(words[::2]) - set(FLAGS):
        raise NoAnswer(f"the hook has an unknown option, {unknown.pop()}.")
    if len(words) % 2:
        raise NoAnswer(f"the hook's option {words[-1]} needs a value.")
    return dict(zip(words[::2], words[1::2], strict=True))


def _get_answer(call: ToolCall, text: str, body: Json, flags: dict[str, str]) -> str:
    """Give the hook's output. The JSON goes both ways as it was written, so that a number keeps every digit."""
    is_named = "--match" in flags and isinstance(call.tool, str)
    if is_named and not tool_names.is_gated(flags["--match"], call.client, call.tool):
        return NO_OPINION
    if formats.is_only_a_review(call, body):
        return NO_OPINION
    if formats.is_own(call, _server(flags)[0]):
        return json.dumps(formats.allow_own(call))
    seconds = float(flags.get("--wait", GEMINI_WAIT_SECONDS if call.client == "gemini" else WAIT_SECONDS))
    until = time.monotonic() + seconds - min(MARGIN_SECONDS, seconds / 4)
    delay = float(flags.get("--delay", 0))
    path = f"{PATH}?delay={delay:f}&waiter={os.urandom(16).hex()}"
    look = partial(file_facts.of, call, body, flags.get("--connection"))
    facts = look()
    request = partial(_across_restarts, flags, path, _with_fields(text, facts), until)
    answer = _within(seconds, request, unless=TerminalPrompt(call, body.get("transcript_path")).has_closed)
    if answer is None:
        return NO_OPINION  # answered at the terminal. Hanging up retires the card
    output = answer.body.decode()
    approval = answer.header(formats.APPROVAL_HEADER)
    if output == NO_OPINION and call.event == formats.PROMPT_EVENT:
        return NO_OPINION
    if not formats.is_answer(call, json.loads(output)):
        raise NoAnswer("what answers at its address is not askbridge.")
    if approval and file_facts.links_in(look()) != file_facts.links_in(facts):
        _report_not_made(flags, approval, "Its path came to lead to another file.")
        raise NoAnswer("while it waited, its path came to lead to another file than the card showed.")
    return output


def _report_not_made(flags: dict[str, str], approval: str | None, detail: str) -> None:
    body = json.dumps({"outcome": "not_made", "detail": detail})
    if approval:
        with suppress(NoAnswer):
            _within(CONNECT_SECONDS, partial(_request, flags, "POST", f"/api/v1/approvals/{approval}/report", body))


def _with_fields(json_object: str, fields: Json) -> str:
    return f"{json_object.rstrip().removesuffix('}')},{json.dumps(fields).removeprefix('{')}"


def _across_restarts(flags: dict[str, str], path: str, body: str, until: float) -> Response:
    """Ask again whenever the server goes away while this waits. One that is away from the start is a denial at once."""
    away_since = None
    while True:
        started = time.monotonic()
        try:
            return _request(flags, "POST", f"{path}&wait={max(0, until - started):.2f}", body)
        except Away as error:
            was_held = time.monotonic() - started > CONNECT_SECONDS + 1  # so a proxy's 502 came after a wait
            if was_held or (error.was_reached and away_since is None):
                away_since = time.monotonic()
            if away_since is None or time.monotonic() - away_since > RESTART_SECONDS:
                raise
        time.sleep(POLL_SECONDS)


def _within(seconds: float, request: Callable[[], Response], unless: Callable[[], bool] = bool) -> Response | None:
    """Make a request, or give None once `unless` is true."""
    pending = Pending(request)
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        if unless():
            return None
        if orphans.is_orphan():  # it would take an Allow that nobody uses
            raise NoAnswer("the agent program has ended.")
        if response := pending.wait(min(left, POLL_SECONDS)):
            return response
    raise NoAnswer(f"nobody answered within {seconds:g} seconds. That is not a person's no.")


def _request(flags: dict[str, str], method: str, path: str, body: str = "") -> Response:
    address, key = _server(flags)
    with closing(Connection(address)) as connection:
        try:
            response = connection.request(method, path, key, body.encode())
        except OSError as error:
            message = f"the server at {address} did not answer ({error}). It may be down."
            raise Away(message, was_reached=connection.socket is not None) from None
    if response.status in (502, 503, 504):
        is_restarting = response.header(formats.RESTARTING_HEADER) is not None
        message = (
            f"the server at {address} cannot work just now (HTTP {response.status}). It, or its database, may be down."
        )
        raise Away(message, was_reached=is_restarting)
    if response.status == 401:
        raise NoAnswer(f"the server at {address} refused the key. `askbridge connect` makes a new one.")
    try:
        answer = dict(json.loads(response.body))
    except (ValueError, TypeError):
        raise NoAnswer(f"the server at {address} did not answer as askbridge (HTTP {response.status}).") from None
    if response.status != 200:
        raise NoAnswer(answer.get("message", f"HTTP {response.status}"))
    return response


def _server(flags: dict[str, str]) -> tuple[str, str]:
    return known_servers.gate_connection(flags.get("--connection"), flags.get("--url"))
