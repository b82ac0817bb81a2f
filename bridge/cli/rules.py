"""`askbridge rules`. Neither command asks anyone, or counts as a use of a rule."""

import json
import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.approvals import looking, paths
from bridge.approvals.rule_reports import replay, trial
from bridge.approvals.rules.calls import Call
from bridge.cli.support import fail, plain_errors, rule_reports
from bridge.cli.support.beside_server import server_settings, settings_alone
from bridge.cli.support.moments import moment_of
from bridge.core import event_order, exact_json
from bridge.service.open_core import open_core
from bridge.settings.model import Settings
from bridge.settings.team_loader import TeamLoader

app = typer.Typer(help="Try the team's rules on one call, or on past approvals.", no_args_is_help=True)

File = Annotated[Path | None, typer.Option(help="A team file, in place of the one that the settings name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def check(
    command: Annotated[str | None, typer.Option(metavar="LINE", help="A command line.")] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME", help="The tool. With --command, it is Bash.")] = None,
    input_: Annotated[str | None, typer.Option("--input", metavar="JSON", help="The tool's arguments.")] = None,
    agent: Annotated[str | None, typer.Option(help="Without it, each agent that the rules name is tried.")] = None,
    project: Annotated[str | None, typer.Option(help="The project that the call names.")] = None,
    to: Annotated[str | None, typer.Option(help="The person or route that the call names.")] = None,
    server: Annotated[str | None, typer.Option(help="The MCP server that has the tool.")] = None,
    folder: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The session's folder.")] = Path(),
    irreversible: Annotated[bool, typer.Option("--irreversible", help="The call is marked as irreversible.")] = False,
    file: File = None,
    as_json: AsJson = False,
) -> None:
    """Say what the rules would do with one call. It needs no server, and nothing runs."""
    if command is None and not tool:
        fail("Give --command LINE, or --tool NAME and --input JSON.")
    tool = tool or "Bash"
    given = _input_of(command, input_)
    place = os.path.abspath(folder)
    file = _absolute(file)
    with plain_errors():
        with settings_alone() as usual:
            settings = _with_file(usual, file)
            team = TeamLoader(settings).team()
            data_folder = str(settings.data_dir.resolve())
            own_paths = (*usual.own_paths(), *settings.own_paths(), *looking.own_paths(None))
            source = _absolute(settings.team_file)
        safeguards = trial.route_safeguards(team, project, to)
        call = Call(
            agent=agent or trial.ANY_OTHER_AGENT,
            tool=tool,
            input=given,
            project=project,
            server=server,
            is_own_tool=server is None,
            folder=place,
            root=place,
            real_paths=paths.real_paths(tool, given, [place]),
            seen=looking.look(tool, given, place),
            data_folder=data_folder,
            own_paths=own_paths,
            needs_named_tool=irreversible or safeguards > 0,
            route_safeguards=safeguards,
        )
    trials = trial.of(team, call)
    if as_json:
        typer.echo(json.dumps(trials[0].as_json()))
        for line in rule_reports.of_agents(trials):
            typer.echo(line, err=True)
        return
    typer.echo("\n".join(rule_reports.of_trials(call, trials, source)))


@app.command("replay")
def replay_(
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="Such as 12h, 7d or 2026-12-01.")] = None,
    file: File = None,
    as_json: AsJson = False,
) -> None:
    """Say what the rules would have done with past approvals, and what they would still ask about."""
    start = 0.0
    if since is not None:
        start = moment_of(since, "--since")
    file = _absolute(file)
    with plain_errors(), server_settings() as usual:
        core = open_core(_with_file(usual, file))
        policy = replace(core.policy, own_paths=(*usual.own_paths(), *core.policy.own_paths))
        with closing(core.db):
            event_order.catch_up_now(core)
            with core.reading() as tx:
                summary = replay.since(replace(tx, policy=policy), start)
    if as_json:
        typer.echo(json.dumps(rule_reports.replay_as_json(summary), indent=2))
        return
    typer.echo("\n".join(rule_reports.of_replay(summary)))


def _input_of(command: str | None, written: str | None) -> dict[str, Any]:
    example = """Write it like '{"amount": 12}'."""
    try:
        given = exact_json.loads(written or "{}")
    except (ValueError, RecursionError) as error:
        fail(f"--input is not valid JSON ({error}). {example}")
    if not isinstance(given, dict):
        fail(f"--input is not a JSON object. {example}")
    if command is None:
        return given
    if "command" in given:
        fail("--command and --input both give a command. Leave one out.")
    return given | {"command": command}


def _absolute(file: Path | None) -> Path | None:
    """Fix a path's meaning, since the settings are read in the server's folder."""
    if file is None:
        return None
    return file.expanduser().absolute()


def _with_file(settings: Settings, file: Path | None) -> Settings:
    if file is None:
        return settings
    return settings.model_copy(update={"team_file": file})
