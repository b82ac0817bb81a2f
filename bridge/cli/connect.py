"""`askbridge connect CLIENT`: a key for a client, and its configuration, printed or written."""

import asyncio
import itertools
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.support import client_settings, fail, plain_errors
from bridge.cli.support.beside_server import opened_core
from bridge.connect import checks, clients, files, gates, session_flags
from bridge.connect.base import Client, Connection
from bridge.core import actors, agents, key_changes
from bridge.core.agents import ToolSet
from bridge.core.key_kinds import NOT_FOR_ADMINS, is_admin_key
from bridge.core.transaction import Tx
from bridge.mcp.client import diagnose
from bridge.sessions import owners
from bridge.settings import environment
from bridge.settings.environment import ConfigError
from storage.queries import keys as stored_keys

HOOK_OUTWAITS_SERVER_BY = 40


def connect(
    client: Annotated[str, typer.Argument(help=", ".join(clients.CLIENTS))],
    write: Annotated[bool, typer.Option("--write", help="Put the set-up where the client reads it.")] = False,
    approvals: Annotated[
        bool | None, typer.Option(help="Send the client's own permission prompts to the person too.")
    ] = None,
    delay: Annotated[
        float | None,
        typer.Option(
            min=0, max=3_600, help="Seconds before such a prompt's card goes out (5), or a last message (60)."
        ),
    ] = None,
    gate: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Each call of these tools needs an approval. * matches anything."),
    ] = None,
    no_gate: Annotated[bool, typer.Option("--no-gate", help="Remove the gates of earlier runs.")] = False,
    wake: Annotated[
        bool | None, typer.Option(help="Write the hooks by which a late answer wakes its session. On by default.")
    ] = None,
    follow: Annotated[
        bool | None, typer.Option(help="Send a session's last message to its owner, who can reply or stop it.")
    ] = None,
    linger: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="How long an unattended run waits for an answer, like 30m. 0 for none."),
    ] = None,
    owner: Annotated[str | None, typer.Option(metavar="PERSON", help="Whose sessions these are.")] = None,
    tools: Annotated[
        ToolSet | None, typer.Option(help="List only the tools for questions and messages, or all.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The agent's name on cards. By default, the client's.")] = None,
    route: Annotated[list[str] | None, typer.Option(help="Tie the key to a route.")] = None,
    url: Annotated[str | None, typer.Option(help="Where the client finds the server. Overrides ASKBRIDGE_URL.")] = None,
    key: Annotated[str | None, typer.Option(help="A key from a server elsewhere; - asks for it.")] = None,
) -> None:
    """Connect an agent program. It makes a key, and prints the configuration or writes it."""
    with plain_errors(), ExitStack() as stack:
        chosen = clients.named(client)
        connection = _earlier(chosen) if write else Connection(url="", key="")
        notes = _what_it_cannot_do(chosen, write=write, approvals=bool(approvals), gated=bool(gate))
        former = connection.name
        kept_gates = [] if no_gate else connection.gates
        connection = replace(
            connection,
            approvals=chosen.has_approvals and (connection.approvals if approvals is None else approvals),
            delay=connection.delay if delay is None else delay,
            gates=list(dict.fromkeys([*kept_gates, *gates.read(chosen, gate or [])])),
        )
        flags = session_flags.SessionFlags(wake=wake, follow=follow, linger=linger, delay=delay)
        connection = flags.apply(chosen, connection)
        values = client_settings() | ({"ASKBRIDGE_URL": url} if url else {})
        if key or (connection.file and connection.key and connection.name is None and connection.url and not name):
            if name or route or owner or tools:
                fail(
                    "--name, --route, --owner and --tools belong to the key. "
                    "Give them to `askbridge keys add` beside the server."
                )
            if follow:
                notes.append("If several people are on its route, the key needs an owner: `keys add --owner PERSON`.")
            connection = _with_given_key(connection, key, values)
        else:
            # The files are written inside the transaction, so a failure leaves no key, and two runs take turns.
            core = stack.enter_context(opened_core(is_set_up=True, only_known_folder=write))
            tx = stack.enter_context(core.writing())
            with key_changes.recorded(tx, actors.OPERATOR):
                connection = _with_own_key(tx, chosen, connection, name, route, values)
                _set_owner_and_tools(tx, connection, owner, tools)
        said = _write(chosen, connection) if write else []
    if write:
        typer.echo("\n".join(said), err=True)
        if former and former != connection.name:
            notes.append(f"It no longer uses the key `{former}`. `askbridge keys revoke {former}` ends that one.")
        notes += _warnings(chosen, connection)
    else:
        _print(chosen, connection)
        if connection.wake:
            notes.append("A printed set-up has no session hooks, so a late answer wakes nobody. --write adds them.")
    for pattern in gates.unknown(chosen, connection.gates):
        known = ", ".join(chosen.gated_tools or ())
        notes.append(f"`{pattern}` matches no tool that is known here ({known}, {chosen.mcp_prefix}…). Check it.")
    for note in [*notes, *chosen.notes(connection)]:
        typer.echo(f"\nNote: {note}", err=True)


def _what_it_cannot_do(client: Client, *, write: bool, approvals: bool, gated: bool) -> list[str]:
    """Say what this client cannot do.

    A gate that cannot be had is an error, since someone would rely on it. The rest is a note.
    """
    if write and not client.files(Connection(url="", key="")):
        fail(f"{client.title} is set up in your own code. Leave out --write, and paste what is printed.")
    if gated and client.gated_tools is None:
        fail(
            f"{client.title} cannot be gated: it has no command hook before a tool call. Nothing was changed. "
            "`askbridge gate` can stand before any of its MCP servers."
        )
    if approvals and not client.has_approvals:
        instead = " --gate works for it." if client.gated_tools else ""
        return [f"--approvals does nothing: {client.title} has no hook for its own permission prompts.{instead}"]
    return []


def _earlier(client: Client) -> Connection:
    """The connection that a rerun goes on from. A key that was pasted into the client's file is taken over."""
    if stored := files.stored_connection(client):
        return stored
    first = next(iter(client.files(Connection(url="", key=""))), None)
    pasted = first and files.server_entry(first, files.read(first).data)
    return Connection(url="", key=(pasted and pasted.key) or "", file=files.connection_path(client))


def _with_given_key(connection: Connection, key: str | None, values: dict[str, str]) -> Connection:
    """Use a key that was made elsewhere, once the server has taken it. No database is opened."""
    key = typer.prompt("Key", hide_input=True, err=True) if key == "-" else key or connection.key
    known = {"ASKBRIDGE_URL": connection.url} if connection.url else {}
    url, key = environment.server_url(known | values), environment.client_key({"ASKBRIDGE_API_KEY": str(key).strip()})
    if is_admin_key(key):
        fail(f"{NOT_FOR_ADMINS} Nothing was changed.")
    if (url, key) != (connection.url, connection.key) and (problem := asyncio.run(diagnose(url, key))):
        fail(f"{problem.partition('. ')[0]}, so nothing was changed. Check --url and --key.")
    return replace(connection, url=url, key=key, name=None)


def _with_own_key(
    tx: Tx,
    client: Client,
    connection: Connection,
    name: str | None,
    routes: Sequence[str] | None,
    values: dict[str, str],
) -> Connection:
    if connection.file and not connection.key:  # another run may have just ended
        earlier = _earlier(client)
        connection = replace(connection, key=earlier.key, name=earlier.name)
    agent = agents.authenticate(tx, connection.key)
    if agent and agent.name != agents.DEFAULT_AGENT and name in (None, agent.name):
        name, key = agent.name, connection.key
        if routes:
            agents.tie(tx, name, routes)
    else:
        # A key that was revoked gets a successor with its name, routes, owner and tools.
        former = stored_keys.find(tx.conn, connection.name) if connection.name and name is None else None
        if former and former.revoked_at:
            name, routes = former.name, routes or former.routes
        numbered = (f"{client.name}-{number}" if number > 1 else client.name for number in itertools.count(1))
        name = name or next(each for each in numbered if stored_keys.find(tx.conn, each) is None)
        key = agents.add(tx, name, max_hold=client.max_hold, routes=routes or ())
        if former and former.revoked_at:
            stored_keys.change(tx.conn, name, session_owner=former.session_owner, tools=former.tools)
    url = environment.server_url(values) if "ASKBRIDGE_URL" in values else tx.policy.base_url
    return replace(connection, url=url, key=key, name=name, wait=tx.policy.permission_seconds + HOOK_OUTWAITS_SERVER_BY)


def _set_owner_and_tools(tx: Tx, connection: Connection, owner: str | None, tools: ToolSet | None) -> None:
    assert connection.name
    if owner:
        agents.set_owner(tx, connection.name, owner)
    if tools:
        agents.set_tools(tx, connection.name, tools)
    if connection.follow and not owners.owners_of(tx, connection.name):
        raise ConfigError(
            "--follow sends a session's last message to its owner, and this key has none. "
            "Name someone on its route with --owner PERSON, or give --no-follow. Nothing was changed."
        )


def _write(client: Client, connection: Connection) -> list[str]:
    """Write the set-up, and return the lines that say what was done."""
    try:
        changes = [change for file in client.files(connection) if (change := files.change_for(file))]
        copies = files.write([*files.keep(connection), *changes], connection.key)
    except ConfigError as error:
        raise ConfigError(f"{error} Nothing was changed.") from None
    agent = f" as the agent `{connection.name}`{_cap(client)}" if connection.name else ""
    lines = [f"{client.title} is connected to {connection.url}{agent}."]
    lines += [f"  Wrote {path}" + (f" (the old one is {copy.name})" if copy else "") for path, copy in copies.items()]
    lines += [] if copies else ["  Its files were right already, so nothing was changed."]
    lines += ["  Its permission prompts go to the person too."] if connection.approvals else []
    lines += [f"  These tools need an approval: {', '.join(connection.gates)}"] if connection.gates else []
    lines += [f"  {line}" for line in session_flags.in_words(client, connection)]
    return [*lines, f"Start it anew. `askbridge doctor --client {client.name}` checks the set-up."]


def _warnings(client: Client, connection: Connection) -> list[str]:
    wanted = client.files(connection)
    warnings = []
    if problem := asyncio.run(diagnose(connection.url, connection.key)):
        mend = "Run `connect` in the server's folder." if "refused the key" in problem else "Start `askbridge serve`."
        warnings.append(f"{problem.partition('. ')[0]}. {mend}")
    if _is_in_git(wanted[0].path):
        warnings.append(f"{wanted[0].path} now holds a key, and git tracks it. Do not commit it.")
    with suppress(ConfigError, ValueError):  # a project's own broken file is `doctor`'s to report
        found = checks.configuration(client, wanted)
        warnings += [f"{each}. Remove it." for each in checks.doubled_hooks(found)]
        warnings += [f"{each.check}: {each.detail}. {each.fix}" for each in client.checks(found) if each.fix]
    return warnings


def _is_in_git(path: Path) -> bool:
    command = ["git", "-C", str(path.resolve().parent), "ls-files", "--error-unmatch", path.resolve().name]
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def _print(client: Client, connection: Connection) -> None:
    """The server's entry goes to standard output, alone, so that it can be sent to a file."""
    wanted = client.files(connection)
    made = f"Made the key `{connection.name}`{_cap(client)}. " if connection.name else ""
    typer.echo(
        f"{made}Add this to {(wanted[0].paste_into or wanted[0].path) if wanted else 'your program'}.\n", err=True
    )
    typer.echo(client.printed(connection) if client.printed else files.printed(wanted[0]))
    for file in wanted[1:]:
        if text := files.printed(file):
            typer.echo(f"\nAdd this to {file.path}:\n\n{text}", err=True)


def _cap(client: Client) -> str:
    return f", whose calls wait at most {client.max_hold} seconds" if client.max_hold else ""
