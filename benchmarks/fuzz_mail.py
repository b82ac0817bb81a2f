"""A coverage-guided fuzz target for everything that reads incoming mail. Needs `pip install atheris`.

python -m benchmarks.fuzz_mail -max_total_time=600 -timeout=5 SCRATCH_FOLDER [FOLDER_OF_SAMPLES]
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["channels"]):
    from channels.email.inbound import mime, parse, providers, quotes
    from channels.text.mail_lines import Writer
    from channels.text.replies import read_mail
    from tests.channels.email.reading import deploy

SENT = deploy(multiple=True, irreversible=True)
FORMS = ("application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=b")


def read(data: bytes) -> None:
    for header in (b"", b"\n", b"Content-Type: text/html\n\n"):
        mail = parse.parse(header + data)
        with suppress(mime.TooComplex):
            words = quotes.theirs(mail, SENT.sent).text
            reading = read_mail(words, SENT.prompt, Writer([mail.display_name]))
            assert words or reading.kind == "empty"
        (mail.address + mail.display_name + mail.subject + mail.bounce_reason).encode()  # it can be stored
    with suppress(ValueError):
        providers.unwrap(FORMS[len(data) % len(FORMS)], data)


if __name__ == "__main__":
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
