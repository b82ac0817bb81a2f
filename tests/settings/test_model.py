import re
from pathlib import Path

import pytest

from bridge.settings import environment
from bridge.settings.environment import ConfigError
from bridge.settings.model import load_settings, setting_names

ROOT = Path(__file__).parents[2]
CLEAN = """\
SLACK_BOT_TOKEN=xoxb-1
SLACK_APP_TOKEN=xapp-1
ASKBRIDGE_SLACK_CHANNEL=C1
ASKBRIDGE_SLACK_APPROVERS=U1,U2
ASKBRIDGE_SMTP_HOST=mail.example.test
ASKBRIDGE_SMTP_USER=me
ASKBRIDGE_SMTP_PASSWORD=pa$${word}#1
ASKBRIDGE_EMAIL_FROM=agent@example.test
ASKBRIDGE_EMAIL_TO=ana@example.test,ben@example.test
"""


def settings_from(tmp_path, text, encoding="utf-8"):
    (tmp_path / ".env").write_bytes(text.encode(encoding))
    return load_settings(environment.load(tmp_path / ".env"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        re.sub(r"=(.*)", r'="\1"', CLEAN),
        re.sub(r"=(.*)", r" = '\1'  # why", CLEAN),
        re.sub(r"(?m)^(?=.)", "export ", CLEAN),
        CLEAN.replace(",", " , ").replace("U2", "U2,"),
        CLEAN.replace(",ben@example.test", "; Ben <ben@example.test>"),
        "# A comment\n\nOTHER=1\nASKBRIDGE_PUBLIC_URL=\n" + CLEAN,
    ],
)
def test_an_untidy_env_file_reads_as_a_clean_one(tmp_path, text):
    clean = settings_from(tmp_path, CLEAN)
    assert (clean.channels["email"].smtp_password, clean.channels["slack"].slack_approvers) == (
        "pa$${word}#1",
        ["U1", "U2"],
    )
    assert settings_from(tmp_path, text).model_dump() == clean.model_dump()


def test_the_environment_outranks_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("ASKBRIDGE_PORT", "9000")
    assert settings_from(tmp_path, "ASKBRIDGE_PORT=1").port == 9000


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CLEAN.replace("U1,U2", ","), "set ASKBRIDGE_SLACK_APPROVERS"),
        (CLEAN.replace("U1,U2", "@ana"), "ASKBRIDGE_SLACK_APPROVERS: '@ana' is not a member id"),
        (CLEAN.replace("=C1", '="#approvals"'), "Names do not work"),
        (CLEAN.replace("xapp-1", ""), "SLACK_APP_TOKEN or SLACK_SIGNING_SECRET"),
        (CLEAN.replace("xoxb-1", "xapp-secret"), "SLACK_BOT_TOKEN: must start with xoxb-"),
        (CLEAN.replace("agent@example.test", ""), "set ASKBRIDGE_EMAIL_FROM"),
        (CLEAN.replace("ben@example.test", "ben"), "ASKBRIDGE_EMAIL_TO: 'ben' is not an email address"),
        (CLEAN.replace("SMTP_HOST", "SMTP_HOTS"), "Did you mean ASKBRIDGE_SMTP_HOST?"),
        (CLEAN + "ASKBRIDGE_SMTP_SECURITY=ssl", "'starttls', 'tls' or 'none'"),
        (CLEAN + "ASKBRIDGE_IMAP_HOST=imap.example.test", "set ASKBRIDGE_IMAP_USER"),
        ("ASKBRIDGE_PORT=http", "ASKBRIDGE_PORT"),
        ("ASKBRIDGE_PUBLIC_URL=ask.example.test", "starts with http"),
        ("ASKBRIDGE_DATABASE_URL=mysql://secret@x", "ASKBRIDGE_DATABASE_URL: must be"),
        ("ASKBRIDGE_DATABASE_URL=postgresql://ana:my@secret@db/x", "write @ as %40"),
        ("ASKBRIDGE_DATABASE_URL=postgresql://ana:secret/x", "ASKBRIDGE_DATABASE_URL: has a malformed host or port"),
        ("ASKBRIDGE_LEASE_SECONDS=0.5", "at least one second"),
        ("ASKBRIDGE_WEBHOOK_URL=http://127.0.0.1/x", "set ASKBRIDGE_WEBHOOK_SECRET"),
        ('A=1\n\nASKBRIDGE_HOST="unclosed\n', "line 3"),
    ],
)
def test_a_wrong_setting_is_explained_without_its_secret(tmp_path, text, said):
    with pytest.raises(ConfigError) as error:
        settings_from(tmp_path, text)
    assert said in str(error.value)
    assert "secret" not in str(error.value)


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(ConfigError, match="Save it as UTF-8"):
        settings_from(tmp_path, CLEAN, "utf-16")


@pytest.mark.parametrize("page", [".env.example", "docs/reference/settings.md"])
def test_every_setting_is_documented(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    assert [name for name in setting_names() if name not in text] == []


def test_the_example_file_as_it_stands_sets_nothing():
    assert environment.read_env_file(ROOT / ".env.example") == {}


@pytest.mark.parametrize(("given", "seconds"), [("15m", 900), ("120", 120), ("0", 0)])
def test_a_grants_length_takes_a_unit_or_is_off(given, seconds):
    assert load_settings({"ASKBRIDGE_GRANT_SECONDS": given}).grant_seconds == seconds
