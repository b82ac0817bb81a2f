"""A channel gets its part of `init`, and its own commands, by declaring them."""

import io
import subprocess
import sys
from typing import ClassVar

import dotenv
import pytest
import typer

import channels
from bridge.cli.main import run
from bridge.settings import environment
from channels.email.guide import GUIDE as EMAIL_GUIDE
from channels.settings import Guide, GuidedSetting
from examples.memory_channel import MemorySetup


def greet(context: typer.Context, name: str):
    """Greet someone in the chat."""
    if name not in context.obj.settings()["ASKBRIDGE_MEMORY_TO"]:
        context.obj.fail(f"{name} is not in the chat.")
    typer.echo(f"Hello, {name}.")


class GuidedSetup(MemorySetup):
    commands: ClassVar = {"memory-greet": f"{__name__}:greet"}
    guide = Guide(
        introduction="Open the chat first.",
        settings=(
            GuidedSetting("ASKBRIDGE_MEMORY_ON", "Turn it on", default="true"),
            GuidedSetting("ASKBRIDGE_MEMORY_TO", "Nicknames"),
        ),
    )


@pytest.fixture(autouse=True)
def _with_the_chat(monkeypatch, tmp_path):
    monkeypatch.setitem(channels.CHANNELS, "memory", f"{__name__}:GuidedSetup")
    monkeypatch.setattr(channels, "_loaded", {})
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    # `init` takes its flags from the registry when it is imported.
    sys.modules.pop("bridge.cli.init", None)
    yield
    sys.modules.pop("bridge.cli.init", None)


def exit_code(*arguments):
    with pytest.raises(SystemExit) as ended:
        run(arguments)
    return ended.value.code


def test_init_follows_a_channels_guide(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\nn\ny\n\nkim\n"))
    assert exit_code("init", "--no-test") == 0
    assert "Set up the chat? [Y/n]: Open the chat first." in capsys.readouterr().out
    assert dotenv.dotenv_values(".env") == {"ASKBRIDGE_MEMORY_ON": "true", "ASKBRIDGE_MEMORY_TO": "kim"}


def test_init_has_a_flag_for_each_setting_of_a_guide():
    assert exit_code("init", "--no-test", "--memory-on", "true", "--memory-to", "kim") == 0
    assert dotenv.dotenv_values(".env") == {"ASKBRIDGE_MEMORY_ON": "true", "ASKBRIDGE_MEMORY_TO": "kim"}


def test_set_refuses_a_name_that_no_setting_could_have(capsys):
    assert exit_code("init", "--set", "PORT=9000") == 2
    assert "whole name" in capsys.readouterr().err


def test_set_takes_a_providers_own_name_for_a_setting(capsys):
    assert exit_code("init", "--set", "SLACK_BOT_TOKEN=wrong") == 1
    assert "must start with xoxb-" in capsys.readouterr().err


def test_the_email_guide_gives_imap_the_sign_in_of_smtp():
    answers = {"ASKBRIDGE_IMAP_HOST": "mail.test", "ASKBRIDGE_SMTP_USER": "ana", "ASKBRIDGE_SMTP_PASSWORD": "pw"}
    assert EMAIL_GUIDE.derive(answers) == {"ASKBRIDGE_IMAP_USER": "ana", "ASKBRIDGE_IMAP_PASSWORD": "pw"}


def test_the_help_lists_a_channels_command(capsys):
    assert exit_code("--help") == 0
    assert "Greet someone in the chat." in capsys.readouterr().out


def test_a_channels_command_is_given_the_settings(tmp_path, capsys):
    (tmp_path / ".env").write_text("ASKBRIDGE_MEMORY_TO=kim")
    assert exit_code("memory-greet", "kim") == 0
    assert capsys.readouterr().out == "Hello, kim.\n"


def test_a_channels_command_fails_as_the_others_do(monkeypatch, capsys):
    monkeypatch.setenv("ASKBRIDGE_MEMORY_TO", "kim")
    assert exit_code("memory-greet", "lee") == 2
    assert capsys.readouterr().err == "askbridge: lee is not in the chat.\n"


@pytest.mark.parametrize(("command", "not_needed"), [("ask", "channels.slack"), ("slack-manifest", "slack_sdk")])
def test_a_command_imports_no_more_of_a_channel_than_it_needs(command, not_needed):
    program = "import atexit, sys, bridge.__main__ as m; atexit.register(lambda: print(*sys.modules)); m.main()"
    printed = subprocess.check_output([sys.executable, "-c", program, command, "--help"], text=True)
    assert "bridge.cli.main" in printed.split()
    assert not_needed not in printed.split()


@pytest.mark.parametrize("channel", list(channels.CHANNELS))
def test_every_setting_of_a_channel_is_read_from_the_environment(channel, monkeypatch):
    model = channels.setup_class(channel).settings_model
    variables = {model.variable(field) for field in model.model_fields}
    for variable in variables:
        monkeypatch.setenv(variable, "given")
    assert variables <= environment.load().keys()
