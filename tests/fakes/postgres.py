"""A real PostgreSQL cluster in a scratch folder."""

import shutil
import subprocess
import tempfile
import uuid
from contextlib import closing
from functools import cached_property
from pathlib import Path

import psycopg

from storage.engine.urls import open_database
from storage.schema import migrate
from tests.fakes.machine import free_port, is_root


def binaries():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return next((Path(path).parent for path in found if path), None)


class Postgres:
    def __init__(self, durable=False, inside=None, connections=100):
        self.folder = Path(tempfile.mkdtemp(prefix="askbridge-pg-", dir=inside))
        self.port = free_port()
        self._options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync={'on' if durable else 'off'}"
        self._options += f" -c max_connections={connections}"
        if is_root():  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
        self._run("initdb", "-U", "askbridge", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        self.start()

    def _run(self, program, *arguments, check=True):
        command = [binaries() / program, "-D", self.folder / "data", *arguments]
        user = {"user": "nobody"} if is_root() else {}
        return subprocess.run(command, check=check, stdout=subprocess.DEVNULL, cwd=self.folder, **user)

    def start(self):
        self._run("pg_ctl", "-w", "-o", self._options, "-l", self.folder / "log", "start")

    def stop(self):
        """With no checkpoint, as in a crash. It may have stopped by itself, on a full disk."""
        self._run("pg_ctl", "-w", "-m", "immediate", "stop", check=self.is_running())

    def pid(self):
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def is_running(self):
        return self._run("pg_ctl", "status", check=False).returncode == 0

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self, template="template1"):
        name, server = f"t{uuid.uuid4().hex}", f"postgresql://askbridge@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as conn:
            conn.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{server}/{name}"

    def migrated_database(self):
        """A copy of an empty one that has the tables, which is quicker than migrating."""
        return self.new_database(self._migrated)

    @cached_property
    def _migrated(self):
        url = self.new_database()
        with closing(open_database(url)) as db:
            migrate(db)
        return url.rpartition("/")[2]
