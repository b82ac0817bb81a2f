"""`askbridge ask`, for shell scripts and CI."""

import json
import signal
import sys
import time
import uuid
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from bridge.cli import upload
from bridge.cli.support import ask_context, client_settings, fail, plain_errors
from bridge.cli.support.api import Api
from bridge.cli.support.comments import CommentPrinter
from channels.text import yes_no
from channels.text.plain import escape_controls

HOLD_SECONDS = 30
POLL_SECONDS = 0.5  # the least time from one held request to the next
RESTART_SECONDS = 600
UNANSWERED = REFUSED = 1
INTERRUPTED = 130
_NOT_GIVEN_HERE = {
    "relayed": "This answer was relayed by the agent `{by}`, not given by a person. --no-relay refuses relays.",
    "default": "Nobody answered in time, so this is the default.",
}


def ask(
    question: str,
    option: Annotated[list[str] | None, typer.Option("--option", "-o", help="A choice. Repeat it for each.")] = None,
    veto: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The option that needs no fields, and ends a quorum at once.")
    ] = None,
    context: Annotated[
        str | None, typer.Option(help="Markdown to show; - reads plain text from standard input.")
    ] = None,
    context_file: Annotated[Path | None, typer.Option(help="Plain text from a file; - is standard input.")] = None,
    markdown: Annotated[
        bool | None, typer.Option("--markdown/--plain", help="How to read the context. A .md file is Markdown.")
    ] = None,
    tail: Annotated[
        int | None, typer.Option(min=1, metavar="LINES", help="Show only the context's last lines.")
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:TYPE][=DEFAULT]", help="A value to fill in. A choice is NAME:choice:a,b."),
    ] = None,
    attach: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A file to look at. Up to five.")] = None,
    multiple: Annotated[bool, typer.Option("--multiple", help="Several options may be chosen.")] = False,
    text: Annotated[bool, typer.Option(help="Whether own words are allowed.")] = True,
    irreversible: Annotated[bool, typer.Option("--irreversible", help="Answering takes a second step.")] = False,
    expires: Annotated[float | None, typer.Option(help="Give up after this many seconds.")] = None,
    default: Annotated[str | None, typer.Option(help="The option that applies at expiry.")] = None,
    recommended: str | None = None,
    urgency: str | None = None,
    to: Annotated[str | None, typer.Option(help="A configured person or route.")] = None,
    project: str | None = None,
    quorum: int | None = None,
    requested_by: Annotated[
        str | None, typer.Option(metavar="PERSON", help="Who started this. A route may forbid them to answer.")
    ] = None,
    key: Annotated[str | None, typer.Option(help="Names this action, so that a rerun finds the same question.")] = None,
    require: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Exit 0 only if a person chooses this option.")
    ] = None,
    relay: Annotated[bool, typer.Option(help="Whether an agent with this key may relay the answer.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole result.")] = False,
) -> None:
    """Ask, wait, and print the answer. Exits 0 when answered, 1 on a no or with no answer, 2 on an error."""

    required, vetoing = _named("--require", require, option or []), _named("--veto", veto, option or [])
    if default and (required or not relay):
        fail("--default is an answer that nobody gave, so it cannot go with --require or --no-relay.")
    with plain_errors():
        api = Api(client_settings())
        context = ask_context.read(context, context_file, markdown=markdown, tail=tail)
    arguments: dict[str, Any] = {
        "question": question,
        "options": [{"label": each, "veto": True} if each.strip() == vetoing else each for each in option or ()]
        or None,
        "context": context,
        "multiple": multiple,
    }
    arguments |= {"allowText": text, "irreversible": irreversible, "recommended": recommended, "urgency": urgency}
    if field:
        arguments["fields"] = [_field(each) for each in field]
    if attach:
        arguments["attachments"] = [upload.send(api, file) for file in attach]
    if required or not relay:
        arguments["allowRelay"] = False
    # Each run is a new action: the yes to the last deploy must not approve this one.
    terms = {"expiresInSeconds": expires, "defaultOption": default, "idempotencyKey": key or str(uuid.uuid4())}
    routing = {"to": to, "project": project, "quorum": quorum, "requestedBy": requested_by, "holdSeconds": 0}
    result = _wait(api, api.call("POST", "/questions", json=arguments | terms | routing), withdraw=key is None)
    if as_json:
        typer.echo(json.dumps(result, indent=2))
    elif result["answer"] and result["answer"].get("fields") is not None:
        typer.echo(
            "\n".join([*map(escape_controls, result["answer"]["values"]), json.dumps(result["answer"]["fields"])])
        )
    elif result["answer"]:
        typer.echo(escape_controls("\n".join(result["answer"]["values"]) or result["answer"]["text"]))
    if not result["answer"]:
        fail(f"{result['ref']} closed with no answer: {result['status']}.", UNANSWERED)
    answer = result["answer"]
    if answer["via"] in _NOT_GIVEN_HERE:
        typer.echo(f"askbridge: {_NOT_GIVEN_HERE[answer['via']].format(by=answer['by'])}", err=True)
    if _was_commented_on_since(result):
        fail(f"{result['ref']} was answered, but a comment came after the answer and may take it back.", UNANSWERED)
    if required and required not in answer["values"]:
        fail(f"{result['ref']} was answered, but not with {escape_controls(required)}.", UNANSWERED)
    if field and answer.get("fields") is None:
        fail(f"{result['ref']} was answered, but with no values for its fields.", UNANSWERED)
    refusals = {*yes_no.refusals([each.strip() for each in option or ()]), *filter(None, [vetoing])}
    # Own words may be a no as well, and a script cannot tell.
    if refusals and not required and (refusals & {*answer["values"]} or not answer["values"]):
        raise typer.Exit(REFUSED)


def _was_commented_on_since(result: dict[str, Any]) -> bool:
    """Say whether a person has written since the answer. A script cannot tell "thanks a lot" from "wait, no"."""
    by_people = [comment for comment in result["comments"] if not comment.get("soundsAutomatic")]
    return any(comment["at"] >= result["answer"]["at"] for comment in by_people)


def _field(flag: str) -> dict[str, Any]:
    """Read NAME[:TYPE[:OPTIONS]][=DEFAULT]. The server checks each part."""
    about, _, default = flag.partition("=")
    name, kind, options = [*about.split(":", 2), "", ""][:3]
    return {"name": name, "type": kind, "options": options.split(",") if options else None, "default": default}


def _named(flag: str, label: str | None, options: list[str]) -> str | None:
    """The value of the option that a flag names."""
    if label is None:
        return None
    found = [option.strip() for option in options if option.strip().casefold() == label.strip().casefold()]
    return found[0] if found else fail(f"{flag} must name one of the options: {', '.join(options) or 'add -o'}.")


def _wait(api: Api, result: dict[str, Any], *, withdraw: bool) -> dict[str, Any]:
    path = f"/questions/{result['questionId']}"
    comments = CommentPrinter()
    comments.show(result["comments"])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _spinner(f"Waiting for an answer to {result['ref']}"):
            while result["status"] == "pending":
                next_request_at = time.monotonic() + POLL_SECONDS
                result = api.call("GET", path, params={"wait": HOLD_SECONDS}, patience=RESTART_SECONDS)
                comments.show(result["comments"])
                if result["status"] == "pending" and all(each["state"] == "failed" for each in result["deliveries"]):
                    api.call("POST", f"{path}/cancel", json={"reason": "Nobody could be reached."})
                    fail(
                        " ".join(
                            ["Nobody was reached.", *dict.fromkeys(each["error"] for each in result["deliveries"])]
                        )
                    )
                if result["status"] == "pending":  # a key's --max-hold, a comment or a restart may end a request early
                    time.sleep(max(0, next_request_at - time.monotonic()))
    except KeyboardInterrupt:
        if withdraw:  # nobody could ever read its answer
            api.call("POST", f"{path}/cancel", json={"reason": "The command that asked was stopped."})
        raise typer.Exit(INTERRUPTED) from None
    return result


def _spinner(label: str) -> AbstractContextManager[object]:
    if not sys.stderr.isatty():
        return nullcontext()

    return Console(stderr=True).status(label)
