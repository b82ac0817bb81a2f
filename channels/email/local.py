"""Local mail: with nothing set up, the same mail is written to the data folder."""

import email
import email.policy
import re
from pathlib import Path

from channels.email import links


class LocalMail:
    """Keeps mail as files in the data folder."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "mail"

    def write(self, name: str, mail: bytes) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self._folder / f"{name}.eml"
        path.touch(mode=0o600)
        path.write_bytes(mail)

    def listing(self) -> list[tuple[str, str | None, float]]:
        """Give each mail's name, the token of its question if it is about one, and when it was written."""
        found = []
        for path in self._folder.glob("*.eml"):
            with path.open("rb") as file:
                header = file.read(4_000).partition(b"\r\n\r\n")[0].decode("latin-1")
            found.append((path.stem, min(links.tokens_in(header), default=None), path.stat().st_mtime))
        return found

    def remove(self, name: str) -> None:
        (self._folder / f"{name}.eml").unlink(missing_ok=True)

    def html(self, name: str, token: str) -> str | None:
        """Read a mail's HTML, for whoever has a token that is in it."""
        try:
            mail = email.message_from_bytes((self._folder / f"{name}.eml").read_bytes(), policy=email.policy.default)
        except FileNotFoundError:
            return None
        body = mail.get_body(("html",))
        html = str(body.get_content()) if body else ""
        # A browser cannot follow a picture's Content-ID. The link under it has the token of its own question.
        picture = re.compile(r"cid:([\w-]+)@askbridge(?=.{0,2000}?(/a/\w+/files/\1))", re.DOTALL)
        return picture.sub(r"\2", html) if token.lower() in html else None
