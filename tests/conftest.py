import asyncio
import gc
import os
import shutil
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from bridge.settings.environment import SETTING_PREFIXES
from tests.fakes import postgres as pg
from tests.fakes import shortcuts
from tests.fakes.machine import missing
from tests.world import World

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every process that a test starts and then interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def pytest_configure():
    sys.dont_write_bytecode = False  # or each worker of each run would rewrite every test's assertions anew
    gc.set_threshold(20_000, 20, 100)  # as `askbridge serve` does


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests stay to the end, so no collection need look through them


@pytest.fixture(scope="session", autouse=True)
def _shortcuts():
    with pytest.MonkeyPatch.context() as monkeypatch:
        shortcuts.share_validators(monkeypatch)
        shortcuts.share_parameters(monkeypatch)
        shortcuts.share_compiled_sql(monkeypatch)
        shortcuts.build_routes_when_needed(monkeypatch)
        shortcuts.shorten_shutdown(monkeypatch)
        yield


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(SETTING_PREFIXES) or name.lower().endswith("_proxy"):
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
    postgres = request.getfixturevalue("postgres")
    return postgres.migrated_database() if "each_database" in request.fixturenames else postgres.new_database()


@pytest.fixture
async def world(tmp_path):
    earlier = asyncio.all_tasks()
    async with World(tmp_path, may_fork=True) as world:
        yield world
    await _cancel(asyncio.all_tasks() - earlier)


async def _cancel(tasks):
    """End what a test has left running, since the tests that share a Chromium share its event loop too."""
    left_over = [task for task in tasks if "TestRunner" not in repr(task.get_coro())]  # anyio's, which awaits this
    for task in left_over:
        task.cancel()
    await asyncio.gather(*left_over, return_exceptions=True)


@pytest.fixture
def each_database(world, database_url):
    """Run the test on SQLite and on PostgreSQL."""
    world.set(database_url=database_url)


@pytest.fixture(scope="module")
async def chromium():
    from playwright.async_api import async_playwright, expect

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        missing("Chromium on the PATH")
    expect.set_options(timeout=30_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        await browser.close()


@pytest.fixture
async def browser(chromium):
    """The file's Chromium. A test's pages, cookies and storage are in contexts of its own, which end with it."""
    yield chromium
    for context in chromium.contexts:
        await context.close()


@pytest.fixture
async def phone(browser):
    """A page of a phone's size. Any error of its script or its content policy fails the test."""
    page, problems = await (await browser.new_context(viewport={"width": 360, "height": 740})).new_page(), []
    page.on("console", lambda message: "Failed to load resource" in message.text or problems.append(message.text))
    page.on("pageerror", problems.append)
    yield page
    assert problems == []
