"""What `doctor` says about a mail set-up."""

from pathlib import Path

import pytest

from channels.email import doctor
from channels.email.settings import EmailSettings, Server
from channels.values import DeliveryError


@pytest.mark.parametrize(("host", "advice"), [("smtp.office365.com", 2), ("smtp.example.test", 0)])
async def test_only_microsoft_365_gets_advice_on_what_it_lacks(monkeypatch, host, advice):
    def unreachable(_):
        raise DeliveryError("no connection is made in a test")

    monkeypatch.setattr(doctor.Smtp, "connection", unreachable)
    server = Server(host, 587, "starttls", "user", "password")
    results = await doctor.examine(EmailSettings("a@example.test", "", Path(), smtp=server, require_dkim=True))
    fixes = [result.fix for result in results if result.check == "Microsoft 365"]
    assert [("OAUTH" in fix, "EMAIL_VERIFY" in fix) for fix in fixes] == [(True, False), (False, True)][:advice]
