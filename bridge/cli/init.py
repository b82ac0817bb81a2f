"""`askbridge init`: a guided set-up."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

import dotenv
import typer

from bridge.cli import demo, doctor
from bridge.cli.support import fail, plain_errors
from bridge.settings import environment, known_servers
from bridge.settings.model import load_settings
from bridge.settings.team_loader import TeamLoader
from channels.slack.manifest import creation_link, manifest

TEST_QUESTION = {
    "question": "This is askbridge's test question. Does it look right?",
    "options": [{"label": "Yes"}, {"label": "No"}],
}
# setting: (what to ask, the default). With an empty default it can be left out; with None it is needed.
_SLACK = {
    "SLACK_BOT_TOKEN": ("Bot User OAuth Token (xoxb-…)", None),
    "SLACK_APP_TOKEN": ("App-level token with connections:write (xapp-…)", None),
    "ASKBRIDGE_SLACK_CHANNEL": ("Channel id (C…), or your member id (U…) for DMs", None),
    "ASKBRIDGE_SLACK_APPROVERS": ("Who may answer in a channel: member ids, or `workspace`", ""),
}
_EMAIL = {
    "ASKBRIDGE_SMTP_HOST": ("SMTP host", None),
    "ASKBRIDGE_SMTP_SECURITY": ("starttls, tls or none", "starttls"),
    "ASKBRIDGE_SMTP_PORT": ("SMTP port, unless it is the usual one", ""),
    "ASKBRIDGE_SMTP_USER": ("SMTP user", ""),
    "ASKBRIDGE_SMTP_PASSWORD": ("SMTP password", ""),
    "ASKBRIDGE_EMAIL_FROM": ("Send from", None),
    "ASKBRIDGE_EMAIL_TO": ("Send to (comma-separated)", None),
    "ASKBRIDGE_PUBLIC_URL": ("The address at which browsers reach askbridge, if there is one", ""),
    "ASKBRIDGE_IMAP_HOST": ("IMAP host, for answers by reply with the same sign-in", ""),
}


def init(
    set_: Annotated[
        list[str] | None, typer.Option("--set", help="NAME=value, for any setting. Nothing is asked.")
    ] = None,
    slack_bot_token: str | None = None,
    slack_app_token: str | None = None,
    slack_channel: str | None = None,
    slack_approvers: str | None = None,
    smtp_host: str | None = None,
    smtp_port: str | None = None,
    smtp_security: str | None = None,
    smtp_user: str | None = None,
    smtp_password: str | None = None,
    email_from: str | None = None,
    email_to: str | None = None,
    public_url: str | None = None,
    force: Annotated[bool, typer.Option("--force", help="Replace values that .env has already.")] = False,
    test: Annotated[bool, typer.Option(help="End with a real test question.")] = True,
) -> None:
    """Write .env, checking each channel on the way. With any setting given as a flag, nothing is asked."""
    flags = {
        "SLACK_BOT_TOKEN": slack_bot_token,
        "SLACK_APP_TOKEN": slack_app_token,
        "ASKBRIDGE_SLACK_CHANNEL": slack_channel,
        "ASKBRIDGE_SLACK_APPROVERS": slack_approvers,
        "ASKBRIDGE_SMTP_HOST": smtp_host,
        "ASKBRIDGE_SMTP_SECURITY": smtp_security,
        "ASKBRIDGE_SMTP_PORT": smtp_port,
        "ASKBRIDGE_SMTP_USER": smtp_user,
        "ASKBRIDGE_SMTP_PASSWORD": smtp_password,
        "ASKBRIDGE_EMAIL_FROM": email_from,
        "ASKBRIDGE_EMAIL_TO": email_to,
        "ASKBRIDGE_PUBLIC_URL": public_url,
    }
    given = {name: value for name, value in flags.items() if value}
    for pair in set_ or []:
        name, equals, value = pair.partition("=")
        if not equals or not name.startswith(("ASKBRIDGE_", "SLACK_")):
            fail("--set takes a setting's whole name and a value, like ASKBRIDGE_PORT=9000.")
        given[name] = value
    path, guided = Path(".env"), not given
    with plain_errors():
        before = environment.load(path)
        if guided:
            given = _interview(before)
        elif not _works(before | given):
            fail("Nothing was written. Mend the above, and run it again.", 1)
        stored = environment.read_env_file(path) if path.exists() else {}
        replaced = ", ".join(name for name, value in given.items() if stored.get(name) not in (None, "", value))
        if replaced and not force and not (guided and typer.confirm(f".env already sets {replaced}. Replace?")):
            fail(f".env already sets {replaced}, so nothing was written. --force replaces them.")
        _write(path, given)
        known_servers.remember(as_usual=True)
        typer.echo(f"Wrote {path}. Next: `askbridge serve`, and `askbridge connect CLIENT --write`.")
        if test:
            raise typer.Exit(demo.ask_once(before | given, TEST_QUESTION, browser=True))


def _interview(before: dict[str, str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for channel, fields in (("Slack", _SLACK), ("email", _EMAIL)):
        if not typer.confirm(f"Set up {channel}?", default=True):
            continue
        if channel == "Slack":
            typer.echo(
                f"Create the app with this link, and install it to your workspace:\n{creation_link(manifest(None))}\n"
            )
        answers: dict[str, str] = {}
        while True:
            for name, (label, default) in fields.items():
                secret = name.endswith(("TOKEN", "PASSWORD"))
                default = answers.get(name, default)
                answers[name] = typer.prompt(
                    label, default, hide_input=secret and sys.stdin.isatty(), show_default=bool(default) and not secret
                ).strip()
            if answers.get("ASKBRIDGE_IMAP_HOST"):
                answers |= {
                    f"ASKBRIDGE_IMAP_{part}": answers[f"ASKBRIDGE_SMTP_{part}"] for part in ("USER", "PASSWORD")
                }
            filled = {name: value for name, value in answers.items() if value}
            if _works(before | given | filled):
                given |= filled
                break
            if not typer.confirm(f"Try {channel} again?", default=True):
                break
    return given


def _works(values: dict[str, str]) -> bool:

    try:
        settings = load_settings(values)
        team = TeamLoader(settings).team()
    except environment.ConfigError as error:
        typer.echo(str(error), err=True)
        return False
    return doctor.report(asyncio.run(doctor.examine_channels(settings, team)))


def _write(path: Path, given: dict[str, str]) -> None:
    """Set these values in the file. Other lines stay as they are."""

    path.touch(mode=0o600)
    # Written back without a BOM, which the editor below would keep in the first name.
    path.write_text(environment.read_text(path), encoding="utf-8")
    path.chmod(0o600)
    for name, value in given.items():
        dotenv.set_key(path, name, value, quote_mode="auto")
