"""Work that every test's server would repeat, done once or only when needed. Nothing that is shared ever changes."""

import asyncio
import tempfile
from contextlib import closing
from functools import cache, lru_cache, partial
from pathlib import Path
from types import SimpleNamespace

import uvicorn.server
from fastapi._compat import v2
from fastapi.dependencies import utils as dependencies
from sqlalchemy.util import LRUCache

from bridge.web import site
from storage.engine import sqlite
from storage.engine.urls import open_database, parse_url
from storage.schema import migrate


@cache
def _migrated_database():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "askbridge.db"
        with closing(open_database(f"sqlite:///{path}")) as db:
            migrate(db)
        return path.read_bytes()


def copy_migrated_database(url):
    """Put an empty, migrated database where a SQLite URL names none yet."""
    parsed = parse_url(url)
    if parsed.drivername != "sqlite":
        return
    path = Path(parsed.database)
    if not path.exists():
        open_database(url).close()  # it makes the folder and the file, with their modes
        path.write_bytes(_migrated_database())


def share_validators(monkeypatch):
    """Have FastAPI build one validator for each type, where it would build one for each route of each server."""
    build = v2.ModelField.__post_init__
    validators = {}

    def build_once(field):
        key = (field.field_info.annotation, repr(v2.asdict(field.field_info)), repr(field.config))
        if key not in validators:
            build(field)
            validators[key] = field._type_adapter
        field._type_adapter = validators[key]

    monkeypatch.setattr(v2.ModelField, "__post_init__", build_once)


def share_parameters(monkeypatch):
    """Have FastAPI analyse each parameter of a route once, where it would do so twice for each server."""
    analyse = dependencies.analyze_param

    @lru_cache(maxsize=2_000, typed=True)
    def remembered(name, annotation, value, is_in_path):
        in_path = {name} if is_in_path else set()
        return analyse(param_name=name, annotation=annotation, value=value, path_param_names=in_path)

    def analyse_once(*, param_name, annotation, value, path_param_names):
        key = (param_name, annotation, value, param_name in path_param_names)
        try:
            hash(key)
        except TypeError:
            return remembered.__wrapped__(*key)
        return remembered(*key)

    monkeypatch.setattr(dependencies, "analyze_param", analyse_once)


class _CompiledForAnyEngine(LRUCache):
    """SQLAlchemy's key begins with the engine's own dialect object, though all ours for SQLite are set up alike."""

    def get(self, key, default=None):
        return super().get(key[1:], default)

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


def share_compiled_sql(monkeypatch):
    """Have SQLAlchemy compile each statement once for SQLite, where it would do so for each server."""
    options = {"compiled_cache": _CompiledForAnyEngine(1_000)}
    monkeypatch.setattr(sqlite, "create_engine", partial(sqlite.create_engine, execution_options=options))


def shorten_shutdown(monkeypatch):
    """Have uvicorn poll ten times as often. It pauses for a tenth of a second, twice, at every stop."""

    async def sleep(seconds):
        await asyncio.sleep(seconds / 10)

    monkeypatch.setattr(uvicorn.server, "asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": sleep}))


def build_routes_when_needed(monkeypatch):
    """Build a server's routes at its first request for one. Many tests use only MCP and Slack's socket."""
    routed = site.routed

    def lazily(services):
        app = cache(lambda: routed(services))

        async def serve(scope, receive, send):
            await app()(scope, receive, send)

        return serve

    monkeypatch.setattr(site, "routed", lazily)
