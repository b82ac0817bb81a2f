"""`askbridge inbox`."""

from typing import Annotated

import typer

from bridge.cli.support import fail
from bridge.cli.support.beside_server import opened_core
from bridge.inbox import sign_in


def inbox(person: Annotated[str | None, typer.Argument(help="A name, Slack id or address.")] = None) -> None:
    """Print a link that signs a person in to the inbox. It works once, for 15 minutes."""

    with opened_core() as core:
        people = core.team.people
        named = [each for each in people.values() if each.in_file]
        # Those from the settings all see the same route, so any of them will do.
        found = core.team.find(person) if person else None if len(named) > 1 else next(iter(people.values()), None)
        if found is None:
            fail(f"Say who signs in: askbridge inbox PERSON, one of: {', '.join(people) or '(nobody is named)'}.")
        typer.echo(f"Signs in as {found.name}:", err=True)
        typer.echo(sign_in.sign_in_link(core, found))
