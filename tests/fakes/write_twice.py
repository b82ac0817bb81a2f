"""A pytest plugin that runs every write twice, as a shared commit may: `make test-twice`.

The first run is undone, so only an effect outside the transaction shows. The servers that tests start do the same,
since they run this file in place of `bridge`.
"""

import runpy
import sys


def twice(work):
    def run(transaction):
        conn = transaction.conn
        conn.exec_driver_sql("SAVEPOINT first_run")
        work(type(transaction)(conn))
        conn.exec_driver_sql("ROLLBACK TO first_run")
        conn.exec_driver_sql("RELEASE first_run")
        return work(transaction)

    return run


def turn_on():
    from storage.engine.database import Database

    write = Database.write
    Database.write = lambda db, work, **options: write(db, twice(work), **options)


def pytest_configure():
    from tests import world
    from tests.fakes import forks

    turn_on()
    world.ASKBRIDGE[1:] = ["-P", __file__]
    forks.MAIN_MODULE = __name__


if __name__ == "__main__":
    if sys.argv[1:2] == ["serve"]:
        turn_on()
    runpy.run_module("bridge", run_name="__main__")
