import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.fakes import postgres as pg
from tests.fakes.machine import missing
from tests.world import World

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every process that a test starts and then interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(("ASKBRIDGE_", "SLACK_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgres():
    if pg.binaries() is None:
        missing("PostgreSQL's server (initdb)")
    cluster = pg.Postgres()
    yield cluster
    cluster.remove()


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'data' / 'askbridge.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def world(tmp_path):
    async with World(tmp_path) as world:
        yield world


@pytest.fixture
def each_database(world, database_url):
    """Run the test on SQLite and on PostgreSQL."""
    world.set(database_url=database_url)


@pytest.fixture
async def browser():
    from playwright.async_api import async_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        missing("Chromium on the PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        await browser.close()


@pytest.fixture
async def phone(browser):
    """A page of a phone's size. Any error of its script or its content policy fails the test."""
    page, problems = await (await browser.new_context(viewport={"width": 360, "height": 740})).new_page(), []
    page.on("console", lambda message: "Failed to load resource" in message.text or problems.append(message.text))
    page.on("pageerror", problems.append)
    yield page
    assert problems == []
