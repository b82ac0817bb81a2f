"""While the database cannot be read, nobody knows which question a person has tried to answer."""

import pytest

from storage.engine.database import StorageError


@pytest.mark.parametrize(("seconds_left", "status"), [(30, "expired"), (600, "answered")])
async def test_no_default_applies_soon_after_an_answer_could_not_be_looked_up(world, monkeypatch, seconds_left, status):
    await world.with_email().start()
    asked = await world.ask(expiresInSeconds=seconds_left, defaultOption="staging")
    link = (await world.mail()).link("Production")
    await world.settle()

    async def away(work):
        raise StorageError("the database system is starting up")

    with monkeypatch.context() as patch:
        patch.setattr(world.core.db, "read_by_key", away)
        assert (await world.press(link)).status_code == 503
    await world.pass_time(seconds_left + 10)
    result = await world.read(asked, hold=30)
    assert result["status"] == status
    assert ("database was away" in (result.get("message") or "")) == (status == "expired")
