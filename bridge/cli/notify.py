"""`askbridge notify`: a notice, or a message about a question."""

import json
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.cli import upload
from bridge.cli.support import ask_context, client_settings, fail, plain_errors
from bridge.cli.support.api import Api
from bridge.cli.support.comments import CommentPrinter
from channels.text.plain import escape_controls

NOBODY_REACHED = 1
DELIVERY_SECONDS = 10  # a notice that takes longer, as in quiet hours, is left to the server
POLL_SECONDS = 0.2

Json = dict[str, Any]


def notify(
    text: Annotated[str, typer.Argument(help="Markdown; - reads plain text from standard input.")],
    question: Annotated[
        str | None, typer.Option(metavar="ID_OR_REF", help="Write in this question's threads. Without it, a notice.")
    ] = None,
    to: Annotated[str | None, typer.Option(help="A configured person or route.")] = None,
    project: str | None = None,
    context_file: Annotated[
        Path | None, typer.Option(help="Plain text from a file, to show below; - is standard input.")
    ] = None,
    markdown: Annotated[
        bool | None, typer.Option("--markdown/--plain", help="How to read a file or standard input.")
    ] = None,
    tail: Annotated[
        int | None, typer.Option(min=1, metavar="LINES", help="Show only the last lines of either.")
    ] = None,
    attach: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A file to look at. Up to five.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole result.")] = False,
) -> None:
    """Send a message that needs no answer, and print its ref. Exits 1 if it reaches nobody, and 2 on an error."""
    if question is not None and not question.strip():
        fail("--question is empty. Give an id or a ref, or leave it out to send a notice.")
    with plain_errors():
        api = Api(client_settings())
        whole = _whole_text(text, context_file, markdown=markdown, tail=tail)
    attachments = [upload.send(api, file) for file in attach or ()]
    message = {"text": whole, "questionId": question, "to": to, "project": project, "attachments": attachments}
    result = api.call("POST", "/messages", json=message, if_not_found=_not_yours(question))
    CommentPrinter().show(comment for comment in result["comments"] if comment["new"])
    if question is None:
        result["deliveries"] = _once_tried(api, result)
    typer.echo(json.dumps(result, indent=2) if as_json else result["ref"])
    was_sent_before = question is not None and result["repeat"]
    if not was_sent_before:
        _require_delivery(result["deliveries"], is_notice=question is None)


def _not_yours(question: str | None) -> str | None:
    if question is None:
        return None
    return (
        f"This key's agent has no question {escape_controls(question)}. Only the agent that asked can write about it, "
        "and `askbridge connect` gives each program a key of its own. Set ASKBRIDGE_API_KEY to that agent's key."
    )


def _whole_text(text: str, file: Path | None, *, markdown: bool | None, tail: int | None) -> str:
    if file is None:
        whole = ask_context.read(text, None, markdown=markdown, tail=tail) or ""
    elif text == "-":
        fail("With --context-file, give the text itself, and not -.")
    else:
        below = ask_context.read(None, file, markdown=markdown, tail=tail) or ""
        whole = f"{text}\n\n{below}"
    if not whole.strip():
        fail("The message is empty.")
    return whole


def _once_tried(api: Api, notice: Json) -> list[Json]:
    """Give a notice's deliveries when one has arrived, or all have failed. Its timeline uses up no comment."""
    deliveries: list[Json] = notice["deliveries"]
    until = time.monotonic() + DELIVERY_SECONDS
    while _is_on_its_way(deliveries) and time.monotonic() < until:
        time.sleep(POLL_SECONDS)
        timeline = api.call("GET", f"/questions/{notice['questionId']}/timeline", patience=DELIVERY_SECONDS)
        deliveries = timeline["deliveries"]
    return deliveries


def _is_on_its_way(deliveries: list[Json]) -> bool:
    states = {delivery["state"] for delivery in deliveries}
    return "queued" in states and "sent" not in states


def _require_delivery(deliveries: list[Json], *, is_notice: bool) -> None:
    errors = [escape_controls(delivery["error"]) for delivery in deliveries if delivery["error"]]
    if all(delivery["state"] == "failed" for delivery in deliveries):
        fail(" ".join(["Nobody was reached.", *errors]), NOBODY_REACHED)
    if is_notice and _is_on_its_way(deliveries):
        typer.echo(" ".join(["askbridge: It has not gone out yet. The server will send it.", *errors]), err=True)
