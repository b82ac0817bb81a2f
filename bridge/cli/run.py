"""`askbridge run`: a command that runs only once a person has allowed it."""

import asyncio
import math
import os
import shlex
import shutil
import signal
import uuid
from typing import Annotated

import typer

from bridge.approvals import looking
from bridge.cli.support import client_settings, fail, origin
from bridge.cli.support.comments import CommentPrinter
from bridge.gate.approvals_api import Approvals, Json
from bridge.settings import environment
from channels.text.plain import escape_controls

NOT_APPROVED, CANNOT_RUN, NOT_FOUND = 125, 126, 127
REPORT_SECONDS = 5  # the script goes on after this, even if the server is away


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="It is run as given, with no shell.")],
    reason: Annotated[str | None, typer.Option(help="Shown on the card.")] = None,
    to: Annotated[str | None, typer.Option(help="A configured person or route.")] = None,
    project: str | None = None,
    requested_by: Annotated[
        str | None,
        typer.Option(
            metavar="PERSON", help="Who started this: a name on the team, or an address. In CI it is the actor."
        ),
    ] = None,
    irreversible: Annotated[bool, typer.Option("--irreversible", help="Answering takes a second step.")] = False,
    expires: Annotated[float | None, typer.Option(help="Give up after this many seconds.")] = None,
) -> None:
    """Run a command if a person allows it. Exits with its code, or with 125 if it was not approved."""
    if requested_by is not None and not requested_by.strip():  # as an unset variable leaves it
        fail("--requested-by is empty. Name who started this, or leave the option out.", NOT_APPROVED)
    try:
        values = client_settings()
        url, key = environment.server_url(values), environment.client_key(values)
    except environment.ConfigError as error:
        fail(str(error), NOT_APPROVED)
    program = shutil.which(command[0])
    if program is None:
        is_there = os.sep in command[0] and os.path.exists(command[0])
        fail(
            f"{escape_controls(command[0])}: {'cannot be run' if is_there else 'command not found'}.",
            CANNOT_RUN if is_there else NOT_FOUND,
        )
    call: Json = {"tool": "run", "input": {"command": shlex.join(command)}, "folder": os.getcwd(), "reason": reason}
    call |= {"seenPaths": looking.look("run", call["input"], os.getcwd()), "ownPaths": looking.own_paths(None)}
    claimed = origin.describe()
    call |= {"requestedBy": requested_by or claimed.get("actor"), "origin": claimed}
    # With an id of its own, no other run can take this one's Allow.
    call |= {"callId": uuid.uuid4().hex, "withdrawIfAbandoned": True, "to": to, "project": project}
    result = asyncio.run(
        _approve(Approvals(url, key), call | {"irreversible": irreversible, "expiresInSeconds": expires})
    )
    if result["decision"] != "allow":
        fail(f"Not approved. {escape_controls(result['message'])}", NOT_APPROVED)
    from bridge.cli.support import child  # it needs POSIX, and `askbridge --help` does not

    try:
        code = child.run(program, command)
    except OSError as error:
        asyncio.run(_report(Approvals(url, key), result, "failed", f"It could not be started: {error.strerror}."))
        fail(f"{escape_controls(command[0])}: {error.strerror}.", CANNOT_RUN)
    ending = f"Exit code {code}." if code >= 0 else f"It was ended by signal {-code} ({signal.strsignal(-code)})."
    asyncio.run(_report(Approvals(url, key), result, "failed" if code else "ran", ending))
    child.exit_alike(code)


async def _report(approvals: Approvals, result: Json, outcome: str, detail: str) -> None:
    await approvals.report(result, outcome, detail, seconds=REPORT_SECONDS)
    await approvals.close()


async def _approve(approvals: Approvals, call: Json) -> Json:
    seen: list[Json] = []
    comments = CommentPrinter()

    def on_pending(result: Json) -> None:
        if not seen or seen[0]["ref"] != result["ref"]:
            typer.echo(f"askbridge: waiting for the approval of {result['ref']}.", err=True)
        comments.show(result["comments"])
        seen[:] = [result]

    waiting = asyncio.create_task(approvals.wait(call, math.inf, on_pending))
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:  # as under nohup, which the command must inherit
            asyncio.get_running_loop().add_signal_handler(stop, waiting.cancel)
    try:
        result = await waiting
        said = result.get("comments", [])
        if result["decision"] == "deny":  # its message has the new ones
            said = [comment for comment in said if not comment["new"]]
        comments.show(said)
        return result
    except asyncio.CancelledError:
        for result in seen:
            await approvals.withdraw(result, "The command that asked was stopped.")
        return {"decision": "deny", "message": "It was stopped while it waited."}
    finally:
        await approvals.close()
