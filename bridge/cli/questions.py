"""`askbridge list` and `show`.

Beside the database they see every agent's questions. With ASKBRIDGE_URL they ask that server, and see the key's own.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import quote

import typer

from bridge.cli.support import client_settings, fail, plain_errors
from bridge.cli.support.api import Api
from bridge.settings import known_servers
from channels.text.plain import escape_controls, one_line, shorten
from storage.types import Status

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _from_server(path: str, **params: Any) -> dict[str, Any] | None:
    with plain_errors():
        if "ASKBRIDGE_URL" not in known_servers.client_settings():
            from bridge.cli.support.beside_server import has_database

            if has_database():
                return None
        given = {name: value for name, value in params.items() if value}
        return Api(client_settings()).call("GET", path, params=given)


def list_(
    status: Annotated[Status | None, typer.Option(help="Only questions with this status.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200)] = 30,
    as_json: AsJson = False,
) -> None:
    """List questions and notices, newest first."""
    if page := _from_server("/questions", status=status, limit=limit):
        items = page["items"]
    else:
        from bridge.cli.support.beside_server import opened_core
        from bridge.questions import results
        from storage.queries import questions

        with opened_core(as_it_is=True) as core, core.reading() as tx:
            items = results.listed(tx, questions.page(tx.conn, limit, agent=None, before=None, status=status), None)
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
    if page := _from_server(f"/questions/{quote(question, safe='')}/timeline", cursor=after):
        return page
    from bridge.cli.support.beside_server import opened_core
    from bridge.questions import asking, timeline

    with opened_core(as_it_is=True) as core, core.reading() as tx:
        found = asking.lookup(tx, question) or fail("There is no such question. `askbridge list` shows them.")
        return timeline.page(tx, found, after)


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
