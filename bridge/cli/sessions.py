"""`askbridge sessions`. Changes take effect on a running server."""

import json
from collections.abc import Callable
from typing import Annotated

import typer

from bridge.cli.support import fail
from bridge.cli.support.beside_server import opened_core
from bridge.core.errors import invalid
from bridge.core.events import iso
from bridge.core.transaction import Tx
from bridge.sessions import people, stops
from channels.session_values import SessionView
from channels.text import session_words
from channels.text.plain import one_line
from channels.values import Receipt
from storage.models import AgentSession

_BY = "the operator"


def sessions(
    stop: Annotated[str | None, typer.Option(metavar="REF", help="Stop this session, such as S-3.")] = None,
    resume: Annotated[str | None, typer.Option(metavar="REF", help="Let this stopped session go on.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the agent programs' sessions, or stop or resume one."""
    if stop is not None and resume is not None:
        fail("Give --stop or --resume, and not both.")
    if stop is not None:
        _change(stop, stops.stop)
    elif resume is not None:
        _change(resume, stops.resume)
    else:
        _list(as_json)


def _change(ref: str, change: Callable[[Tx, AgentSession, str], Receipt]) -> None:
    with opened_core() as core, core.writing() as tx:
        session = people.lookup(tx, ref)
        if session is None:
            raise invalid(f"{one_line(ref)} is no session. `askbridge sessions` lists them.")
        receipt = change(tx, session, _BY)
    typer.echo(one_line(receipt.message), err=True)


def _list(as_json: bool) -> None:
    with opened_core() as core, core.reading() as tx:
        listed = people.every(tx)
    if as_json:
        typer.echo(json.dumps([_as_json(session) for session in listed], indent=2))
        return
    for session in listed:
        typer.echo(f"{session.ref:<7} {one_line(session_words.state(session))}: {one_line(session.folder)}")
        about = [session_words.program(session), f"seen {iso(session.seen_at)[:16]}Z"]
        if session.is_followed:
            about.append("followed")
        typer.echo(f"        {', '.join(about)}")
    if not listed:
        typer.echo("There is no session. `askbridge connect --write` sets up the hooks that report them.", err=True)


def _as_json(session: SessionView) -> dict[str, object]:
    return {
        "ref": session.ref,
        "state": session.state,
        "agent": session.agent,
        "folder": session.folder,
        "host": session.host,
        "followed": session.is_followed,
        "canWake": session.can_wake,
        "inTouch": session.is_in_touch,
        "stoppedBy": session.stopped_by,
        "seenAt": iso(session.seen_at),
    }
