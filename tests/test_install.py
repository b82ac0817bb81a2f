"""The installer that `make` uses."""

import subprocess

import pytest

from scripts import install

LISTED = """\
:env:.cert='/etc/company.pem'
global.cert='/etc/other.pem'
global.extra-index-url='\\nhttps://a.example.test/simple\\nhttps://b.example.test/simple'
global.index-url='https://global.example.test/simple'
download.index-url='https://download.example.test/simple'
install.index-url='https://install.example.test/simple'
"""


def test_uv_gets_the_settings_that_pip_would_use():
    environment = install.uv_environment(install.pip_settings(LISTED), {})
    assert environment["UV_INDEX_URL"] == "https://install.example.test/simple"
    assert environment["UV_EXTRA_INDEX_URL"] == "https://a.example.test/simple https://b.example.test/simple"
    assert environment["SSL_CERT_FILE"] == "/etc/company.pem"


def test_an_index_that_only_uv_was_given_is_not_used():
    assert "UV_INDEX" not in install.uv_environment({}, {"UV_INDEX": "https://other.example.test"})


@pytest.mark.parametrize("setting", ["no-index", "require-hashes", "only-binary"])
def test_a_setting_that_is_not_translated_leaves_the_work_to_pip(setting):
    assert install.uv_environment({setting: "true"}, {}) is None


@pytest.mark.parametrize("failing", ["--only-binary", install.UV], ids=["uv cannot be installed", "uv fails"])
def test_pip_installs_when_uv_does_not(monkeypatch, failing):
    by_pip = []

    def run(command, **_):
        return subprocess.CompletedProcess(command, int(failing in command), stdout="")

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(subprocess, "call", by_pip.append)
    install.main(["-e", "."])
    assert by_pip == [[*install.PIP, "install", "--quiet", "-e", "."]]
