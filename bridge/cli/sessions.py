"""`askbridge sessions`. Changes take effect on a running server."""

import json
from typing import Annotated

import typer

from bridge.cli.support import fail
from bridge.cli.support.admin import opened_admin
from channels.text.plain import one_line


def sessions(
    stop: Annotated[str | None, typer.Option(metavar="REF", help="Stop this session, such as S-3.")] = None,
    resume: Annotated[str | None, typer.Option(metavar="REF", help="Let this stopped session go on.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the agent programs' sessions, or stop or resume one."""
    if stop is not None and resume is not None:
        fail("Give --stop or --resume, and not both.")
    if stop is not None:
        _change("POST /sessions/{ref}/stop", stop)
    elif resume is not None:
        _change("POST /sessions/{ref}/resume", resume)
    else:
        _list(as_json)


def _change(route: str, ref: str) -> None:
    with opened_admin() as admin:
        done = admin.call(route, ref=ref)
    typer.echo(one_line(done["message"]), err=True)


def _list(as_json: bool) -> None:
    with opened_admin() as admin:
        listed = admin.call("GET /sessions")["items"]
    if as_json:
        facts = [{name: value for name, value in session.items() if name != "inWords"} for session in listed]
        typer.echo(json.dumps(facts, indent=2))
        return
    for session in listed:
        words = session["inWords"]
        typer.echo(f"{session['ref']:<7} {one_line(words['state'])}: {one_line(session['folder'])}")
        about = [words["program"], f"seen {session['seenAt'][:16]}Z"]
        if session["followed"]:
            about.append("followed")
        typer.echo(f"        {', '.join(about)}")
    if not listed:
        typer.echo("There is no session. `askbridge connect --write` sets up the hooks that report them.", err=True)
