"""`askbridge list` and `show`.

Beside the database, or with an admin key, they see every agent's questions. Otherwise they see the key's own.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from bridge.cli.support import client_settings, plain_errors
from bridge.cli.support.admin import as_request, has_admin_key, opened_admin
from bridge.cli.support.api import Api
from bridge.settings import known_servers
from channels.text.plain import escape_controls, one_line, shorten
from storage.types import Status

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _read(route: str, **arguments: Any) -> Mapping[str, Any]:
    """Read as an admin if we can, and otherwise as the key's agent, whose routes have the same paths."""
    if has_admin_key() or _is_beside_database():
        with opened_admin(as_it_is=True) as admin:
            return admin.call(route, **arguments)
    method, path, query = as_request(route, arguments)
    with plain_errors():
        return Api(client_settings()).call(method, path, params=query)


def _is_beside_database() -> bool:
    with plain_errors():
        if "ASKBRIDGE_URL" in known_servers.client_settings():
            return False
        from bridge.cli.support.beside_server import has_database

        return has_database()


def list_(
    status: Annotated[Status | None, typer.Option(help="Only questions with this status.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200)] = 30,
    as_json: AsJson = False,
) -> None:
    """List questions and notices, newest first."""
    items = _read("GET /questions", status=status, limit=limit)["items"]
    if as_json:
        typer.echo(json.dumps(items, indent=2))
        return
    for item in items:
        asked = f"{item['askedAt'][:16]}Z  {item['agent']}: {shorten(one_line(item['question']), 80)}"
        typer.echo(f"{item['ref']:<7} {item['status']:<9}  {asked}{_answer_of(item)}{_comment_count_of(item)}")
    if not items:
        typer.echo("No questions.", err=True)


def _answer_of(item: Mapping[str, Any]) -> str:
    answer = item["answer"]
    if answer is None:
        return ""
    shown = f" → {shorten(one_line(answer['text']), 40)}"
    if answer["via"] in ("relayed", "default"):
        return f"{shown} ({answer['via']})"
    return shown


def _comment_count_of(item: Mapping[str, Any]) -> str:
    comments = item["comments"]
    if not comments:
        return ""
    count = "1 comment" if len(comments) == 1 else f"{len(comments)} comments"
    if unread := sum(comment["new"] for comment in comments):
        return f"  [{count}, {unread} unread]"
    return f"  [{count}]"


def _timeline(question: str, after: int) -> Mapping[str, Any]:
    return _read("GET /questions/{id}/timeline", id=question, cursor=after)


def show(
    question: Annotated[str, typer.Argument(help="A ref such as Q-42, or an id.")], as_json: AsJson = False
) -> None:
    """Print a question's whole timeline. It says who was asked, when, how, and who said what."""
    whole = _timeline(question, 0)
    while whole.get("nextCursor"):
        more = _timeline(question, int(whole["nextCursor"]))
        whole = {**more, "events": [*whole["events"], *more["events"]]}
    if as_json:
        typer.echo(json.dumps(whole, indent=2))
        return
    # Indented, so that no line of the agent's can pass for a line of the timeline.
    asked = "\n".join([whole["question"], *(f"- {label}" for label in whole["options"])])
    state = "a notice" if whole["kind"] == "notice" else whole["status"]
    typer.echo(f"{whole['ref']} is {state}\n\n  " + escape_controls(asked).replace("\n", "\n  ") + "\n")
    for event in whole["events"]:
        typer.echo(f"{event['at'][:19]}Z  {one_line(event['summary'])}")
    for delivery in whole["deliveries"]:
        if delivery["state"] == "queued":
            typer.echo(
                f"Still to be sent by {delivery['channel']} to {delivery['to']}. {delivery['error'] or ''}".rstrip()
            )
