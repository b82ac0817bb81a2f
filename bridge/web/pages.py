"""Rendering pages. Each is self-contained, cannot be framed or cached, and tells no other site where it was."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from bridge.web.answer import exchange
from channels.text import fields, markup_html, session_words, wording
from channels.text.plain import escape_controls, one_line

HOW_OFTEN = "You can ask for one a minute. If many were asked for today and none comes, use the newest that you have."
FOLDER = Path(__file__).with_name("templates")


def _joined(*names: str) -> str:
    return "\n".join((FOLDER / name).read_text(encoding="utf-8") for name in names)


# One script, so that a phone makes one request. Each part uses only those before it.
SCRIPT = _joined("drafts.js", "guard.js", "cards.js", "sessions.js", "live.js")
_STYLE = _joined("style.css", "exchange.css", "inbox.css")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()

templates = Environment(
    loader=FileSystemLoader(FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(
    visible=escape_controls, one_line=one_line, markdown=markup_html.to_html, linked=markup_html.linked
)
templates.filters["fingerprint"] = lambda value: hashlib.sha256(repr(value).encode()).hexdigest()[:12]
templates.globals.update(
    wording=wording, session_words=session_words, exchange=exchange, choices_of=fields.choices_of, style=Markup(_STYLE)
)


def guarded(
    html: str, status: int = 200, *, style: str = f"'sha256-{_STYLE_HASH}'", scripts: bool = False
) -> HTMLResponse:
    policy = f"default-src 'none'; style-src {style}; img-src 'self'; "
    policy += "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    headers = {
        "Content-Security-Policy": policy + ("; script-src 'self'; connect-src 'self'" if scripts else ""),
        "X-Frame-Options": "DENY",
        "Cache-Control": "no-store",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
    }
    return HTMLResponse(html, status, headers)


def page(name: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return guarded(templates.get_template(name).render(values), status)


def mail_page(name: str, status: int = 200, /, **values: object) -> HTMLResponse:
    """Draw a page that has the script. Its address holds a token, so it still sends no referrer."""
    return guarded(templates.get_template(name).render(values), status, scripts=True)


def inbox_page(name: str, status: int = 200, /, **values: object) -> HTMLResponse:
    response = guarded(templates.get_template(name).render(values), status, scripts=True)
    # Under no-referrer a browser posts `Origin: null`, and our own forms could not be told from another site's.
    response.headers["Referrer-Policy"] = "same-origin"
    return response


def message(title: str, text: str, status: int = 200, *, unsent: str = "") -> HTMLResponse:
    return page("message.html", status, title=title, text=text, unsent=unsent)


def unknown_link() -> HTMLResponse:
    return message(
        "This link does not work", "It may have been cut short, or its question may no longer be stored.", 404
    )


def sign_in(name: str) -> HTMLResponse:
    """The page whose button signs this person in."""
    return inbox_page("sign_in.html", notice="", name=name)
