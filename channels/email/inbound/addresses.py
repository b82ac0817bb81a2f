"""The web addresses in a quote, which clients show in their own ways and gateways rewrite."""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from channels.email import links

REWRITTEN = "§"  # stands for an address on both sides of a comparison

URL = re.compile(r"(?:https?://|mailto:)[!-;=?-~]+(?<![.,;:!?)\]])")
_HOST = re.compile(r"https?://([\w.-]+)")
# How clients show a link's target beside its text. It may be wrapped.
_IN_ANGLES = re.compile(r"<\n?(?:https?://|mailto:)[!-;=?-~]*(?:\n[!-;=?-~]+){0,12} {0,2}\n?>")
_IN_BRACKETS = re.compile(r"[(\[]\s{0,2}((?:https?://|mailto:)[!-'*-Z^-~]+)\s{0,8}[)\]]")
_LONE_ANGLE = re.compile(r"<(?=\s{0,3}(?:https?://|mailto:))")
_BROKEN_AT_A_HYPHEN = re.compile(r"(https?://[\w.-]{1,100}-)\n([\w-]+\.[!-~]+)")
# Proofpoint adds the true host to a link's text.
_WITH_ITS_HOST = re.compile(r"(?P<url>https?://[!-~]++)(?:\s{1,3}\[(?P<host>(?:[\w-]+(?:\.|\[\.\]))+[\w-]+)\])?")
_GATEWAY_HOST = re.compile(r"protect|safe|defen[sc]e|secur|guard|scan|click|link|url")

Treatment = Callable[[re.Match[str]], str]


def without_targets(lines: Iterable[str]) -> list[str]:
    """Take out the addresses that stand in brackets. There are as many lines as before."""
    return _IN_BRACKETS.sub(_blank, _without_angles("\n".join(lines))).split("\n")


def _without_angles(text: str) -> str:
    for _ in range(2):  # an address of ours in angles gets a target of its own
        text = _IN_ANGLES.sub(_blank, text)
    return _LONE_ANGLE.sub("", text)


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


class Addresses:
    """The addresses in our mails, and what became of them in one reply.

    `our_mails` and `reply` are the lines of each side, less the targets that are shown beside a link.
    """

    def __init__(self, copies: Sequence[str], token: str, reply: Sequence[str]) -> None:
        self._token = token
        copies = [copy.replace(links.NO_TOKEN, token) for copy in dict.fromkeys(copies)]
        self.our_mails = [without_targets(copy.split("\n")) for copy in copies]
        self._ours = {url for copy in copies for url in URL.findall(copy)}
        self._hosts = {_host(url) for url in self._ours} - {""}
        text = _BROKEN_AT_A_HYPHEN.sub(r"\1\2\n", _without_angles("\n".join(reply)))
        text = _WITH_ITS_HOST.sub(self._without_our_host, text)
        self.reply = _IN_BRACKETS.sub(self._blank_if_a_target, text).split("\n")
        self._unchanged = self._ours.intersection(URL.findall("\n".join(self.reply)))

    def treatments(self) -> list[tuple[Treatment, Treatment]]:
        """List the ways to write an address, in the reply and in our mail, so that the two may agree."""
        return [
            (self._as_written, self._as_written),
            (self._unless_a_button, self._unless_a_button),
            (self._if_rewritten, lambda _: REWRITTEN),
            (self._if_rewritten, self._unless_unchanged),  # a gateway leaves the hosts that it trusts
        ]

    def _as_written(self, url: re.Match[str]) -> str:
        return url[0]

    def _unless_a_button(self, url: re.Match[str]) -> str:
        return "" if self._token in url[0].lower() else url[0]

    def _if_rewritten(self, url: re.Match[str]) -> str:
        is_a_mail_link = url[0].startswith("mailto:") and url[0] not in self._unchanged
        return REWRITTEN if is_a_mail_link or self._is_a_gateways(url[0]) else url[0]

    def _unless_unchanged(self, url: re.Match[str]) -> str:
        return url[0] if url[0] in self._unchanged else REWRITTEN

    def _blank_if_a_target(self, bracketed: re.Match[str]) -> str:
        url = bracketed[1]
        is_a_button = self._token in url.lower() or url.startswith("mailto:")
        is_ours = not self._ours.isdisjoint(URL.findall(url))
        if is_a_button or is_ours or self._is_a_gateways(url):
            return _blank(bracketed)
        return bracketed[0]

    def _is_a_gateways(self, url: str) -> bool:
        """Say whether an address stands for one of ours. Any other that differs was put there by the person."""
        host = _host(url)
        if not host or host in self._hosts:
            return False
        rest = unquote(url.partition(host)[2]).lower()
        return bool(_GATEWAY_HOST.search(host)) or any(_domain(ours) in rest for ours in self._hosts)

    def _without_our_host(self, link: re.Match[str]) -> str:
        host = (link["host"] or "").replace("[.]", ".").lower()
        if host and any(ours == host or ours.endswith(f".{host}") for ours in self._hosts):
            return link["url"] + _blank(link)
        return link[0]


def _host(url: str) -> str:
    found = _HOST.match(url)
    return found[1].lower() if found else ""


def _domain(host: str) -> str:
    return ".".join(host.split(".")[-2:])
