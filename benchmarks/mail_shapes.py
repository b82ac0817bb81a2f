"""The CPU time that a 10 MB message of an awkward shape costs, and the longest that it stalls the event loop.

python -m benchmarks.mail_shapes
"""

import asyncio
import base64
import time
from contextlib import suppress

from channels.email.inbound import dkim_check, parse, quotes
from channels.email.inbound.mime import TooComplex
from channels.text.mail_lines import Writer
from channels.text.replies import read_mail
from tests.channels.email.reading import invoice

SIZE = 10_000_000
SENT = invoice("".join(f"- line {n % 3}\n" for n in range(120)))


def fill(piece: bytes, size: int = SIZE) -> bytes:
    return piece * (size // len(piece))


def shapes() -> dict[str, bytes]:
    plain, html = b"From: a@b.test\n\n", b"From: a@b.test\nContent-Type: text/html\n\n"
    mixed = b"From: a@b.test\nContent-Type: multipart/mixed; boundary=b\n\n"
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n" % (n, n) for n in range(5_000))
    texts = [b"a\n", b"\n", b" ", b"a", b"> a\n", b">\nb\n", b"From: a@b.c 2026\n", b"+", b"ab-", b"\xff", b"-", b"1 "]
    made = {f"text of {piece!r}": plain + fill(piece) for piece in texts}
    # Just under the caps, where the line-by-line rules do run; an attachment makes up the size.
    padding = b"\n--b\nContent-Type: image/png\n\n" + fill(b"A")
    for piece in [*texts, b"Thanks,\n", b"On 1.1.2026 10:00 x\n", b"A@" * 30 + b"\n", b"confidential intended\n\n"]:
        made[f"capped text of {piece!r}"] = (
            mixed + b"--b\n\n" + fill(piece, min(399_000, 3_900 * len(piece)) if b"\n" in piece else 399_000) + padding
        )
    for piece in (b"<div>", b"<a ", b"<!--", b"&amp;", b"<br>", b"data:a;base64,"):
        made[f"HTML of {piece!r}"] = html + fill(piece)
        made[f"capped HTML of {piece!r}"] = mixed + b"--b\nContent-Type: text/html\n\n" + piece * 39_000 + padding
    return made | {
        "many headers": fill(b"X: y\n") + b"\n2",
        "one folded header": b"To: a" + fill(b"\n b") + b"\n\n2",
        "encoded words": b"Subject: " + fill(b"=?utf-8?q?a?= ") + b"\n\n2",
        "many parts": mixed + fill(b"--b\n\nx\n"),
        "large part headers": mixed + (b"--b\n" + b"X:\n" * 5_000 + b"\nx\n") * 99 + padding,
        "near boundaries": mixed + b"--b\n\n" + fill(b"\n--bb"),
        "deep nesting": nested + fill(b"\n"),
        "deep nesting of dashes": nested + fill(b"-"),
        "flowed": b"Content-Type: text/plain; format=flowed\n\n" + fill(b"a \n"),
        "many flowed parts": mixed
        + (b"--b\nContent-Type: text/plain; format=flowed\n\n" + fill(b"a \n", 17_000)) * 99
        + padding,
        "our own lines, over and over": plain + b"> Sent by askbridge\n" + b"> line 1\n" * 3_900,
        "attributions": plain + b"On Tue, Mar 3, 2026 at 9:41 AM askbridge <agent@example.test> wrote:\n" * 3_900,
        "header blocks": plain + b"From: askbridge <agent@example.test>\n" * 3_900,
        "links": plain + (b"<https://" * 10 + b"\n") * 3_900,
        "one line of links": plain + b"(https://[https://" * 20_000,
        "a long signature": plain + b"2\n" + (b"Ana, 1. " * 15 + b"\n") * 290,
        "as many lines as are allowed": mixed + b"--b\nContent-Type: image/png\n\n" + b"a\n" * 440_000,
        "as many header lines": mixed + b"--b\n" + b"a: b\n" * 440_000,
        "quoted-printable": b"Content-Transfer-Encoding: quoted-printable\n\n" + fill(b"=41=\n"),
        "an attachment": mixed
        + b"--b\n\n2\n--b\nContent-Type: image/png\n\n"
        + base64.encodebytes(fill(b"x", 7_500_000)),
    }


def handle(raw: bytes) -> None:
    mail = parse.parse(raw)
    dkim_check.vouched_for(raw, mail.address, "token", mail.body.plain, lambda *_, **__: None)
    with suppress(TooComplex):
        read_mail(quotes.theirs(mail, SENT.sent).text[:40_000], SENT.prompt, Writer(["Ana"]))


async def measure(raw: bytes) -> tuple[float, float]:
    started, stall = time.process_time(), 0.0
    task = asyncio.ensure_future(asyncio.to_thread(handle, raw))
    while not task.done():
        before = time.perf_counter()
        await asyncio.sleep(0.002)
        stall = max(stall, time.perf_counter() - before)
    task.result()
    return time.process_time() - started, stall


def main() -> None:
    results = {name: asyncio.run(measure(raw)) for name, raw in shapes().items()}
    for name, (cpu, stall) in sorted(results.items(), key=lambda item: -item[1][0])[:8]:
        print(f"{cpu:6.2f} s CPU  {stall * 1_000:5.0f} ms stall  {name[:70]}")
    print(f"{len(results)} shapes; the longest stall was {max(stall for _, stall in results.values()) * 1_000:.0f} ms")


if __name__ == "__main__":
    main()
