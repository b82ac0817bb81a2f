"""A small disk that can really be filled: a tmpfs of its own. Mounting it needs root on Linux."""

import errno
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SIZE = "256m"


class Disk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def fill(self) -> None:
        try:
            with (self.folder / "ballast").open("wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(1_024 * 1_024))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise

    def free(self) -> None:
        (self.folder / "ballast").unlink()


@contextmanager
def small_disk() -> Iterator[Disk | None]:
    """None where it cannot be mounted."""
    with tempfile.TemporaryDirectory(prefix="askbridge-disk-") as folder:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE}", "tmpfs", folder], check=False).returncode:
            yield None
            return
        try:
            yield Disk(Path(folder))
        finally:
            subprocess.run(["umount", folder], check=True)
