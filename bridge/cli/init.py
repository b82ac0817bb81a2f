"""`askbridge init`: a guided set-up. Each channel's `Guide` says what is asked, and which flags there are."""

import asyncio
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated

import dotenv
import typer

import channels
from bridge.cli import demo, doctor
from bridge.cli.support import fail, plain_errors
from bridge.settings import environment, known_servers
from bridge.settings.model import load_settings
from bridge.settings.team_loader import TeamLoader
from channels.settings import Guide, GuidedSetting

TEST_QUESTION = {
    "question": "This is askbridge's test question. Does it look right?",
    "options": [{"label": "Yes"}, {"label": "No"}],
}


def _guides() -> Iterator[tuple[str, Guide]]:
    """Give the title and the guide of each channel that has one."""
    for name in channels.CHANNELS:
        setup = channels.setup_class(name)
        if setup.guide:
            yield setup.traits.title, setup.guide


def _flag_variables() -> dict[str, str]:
    """Give the variable that each of the guides' flags sets, such as ASKBRIDGE_SMTP_HOST for `smtp_host`."""
    return {
        setting.variable.removeprefix("ASKBRIDGE_").lower(): setting.variable
        for _, guide in _guides()
        for setting in guide.settings
        if setting.has_flag
    }


def _with_guide_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Declare the guides' flags in place of `**flags`, since Typer reads a command's flags from its signature."""
    signature = inspect.signature(command)
    first, *switches, _flags = signature.parameters.values()
    flags = [inspect.Parameter(name, first.kind, default=None, annotation=str | None) for name in _flag_variables()]
    command.__signature__ = signature.replace(parameters=[first, *flags, *switches])  # type: ignore[attr-defined]
    return command


@_with_guide_flags
def init(
    set_: Annotated[
        list[str] | None, typer.Option("--set", help="NAME=value, for any setting. Nothing is asked.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace values that .env has already.")] = False,
    test: Annotated[bool, typer.Option(help="End with a real test question.")] = True,
    **flags: str | None,
) -> None:
    """Write .env, checking each channel on the way. With any setting given as a flag, nothing is asked."""
    given = _given_settings(flags, set_ or [])
    is_guided = not given
    path = Path(".env")
    with plain_errors():
        before = environment.load(path)
        if is_guided:
            given = _interview(before)
        elif not _works(before | given):
            fail("Nothing was written. Mend the above, and run it again.", 1)
        if not force:
            _confirm_replacing(path, given, may_ask=is_guided)
        _write(path, given)
        known_servers.remember(as_usual=True)
        typer.echo(f"Wrote {path}. Next: `askbridge serve`, and `askbridge connect CLIENT --write`.")
        if test:
            raise typer.Exit(demo.ask_once(before | given, TEST_QUESTION, browser=True))


def _given_settings(flags: Mapping[str, str | None], pairs: list[str]) -> dict[str, str]:
    given = {variable: value for flag, variable in _flag_variables().items() if (value := flags[flag])}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.startswith(environment.SETTING_PREFIXES):
            fail("--set takes a setting's whole name and a value, like ASKBRIDGE_PORT=9000.")
        given[name] = value
    return given


def _interview(before: dict[str, str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for title, guide in _guides():
        if typer.confirm(f"Set up {title}?", default=True):
            given |= _follow_guide(title, guide, before | given)
    return given


def _follow_guide(title: str, guide: Guide, others: dict[str, str]) -> dict[str, str]:
    """Ask for a channel's settings until they work with the others. Give none if the user gives up."""
    if guide.introduction:
        typer.echo(guide.introduction)
    answers: dict[str, str] = {}
    while True:
        for setting in guide.settings:
            answers[setting.variable] = _prompt(setting, answers.get(setting.variable, setting.default))
        entered = {**answers, **guide.derive(answers)}
        filled = {name: value for name, value in entered.items() if value}
        if _works(others | filled):
            return filled
        if not typer.confirm(f"Try {title} again?", default=True):
            return {}


def _prompt(setting: GuidedSetting, default: str | None) -> str:
    answer: str = typer.prompt(
        setting.prompt,
        default,
        hide_input=setting.is_secret and sys.stdin.isatty(),
        show_default=bool(default) and not setting.is_secret,
    )
    return answer.strip()


def _confirm_replacing(path: Path, given: dict[str, str], *, may_ask: bool) -> None:
    """End the command if the file has other values for these settings, unless the user agrees to replace them."""
    if not path.exists():
        return
    stored = environment.read_env_file(path)
    replaced = ", ".join(name for name, value in given.items() if stored.get(name) not in (None, "", value))
    if not replaced:
        return
    if may_ask and typer.confirm(f".env already sets {replaced}. Replace?"):
        return
    fail(f".env already sets {replaced}, so nothing was written. --force replaces them.")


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
