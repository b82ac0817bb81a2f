"""Our own mail as text, in the forms in which a client may quote it."""

from collections.abc import Sequence
from dataclasses import replace
from email.message import EmailMessage

from channels.email import compose, links
from channels.email.inbound import html
from channels.email.settings import EmailSettings
from channels.values import Card, Copy, SentCard


def of_mail(mail: EmailMessage, tokens: Sequence[str]) -> list[str]:
    """Give a mail's plain text and the text of its HTML. They are stored, so the tokens are taken out."""
    plain, markup = (part.get_content() for kind in ("plain", "html") if (part := mail.get_body((kind,))))
    # Some clients draw the HTML's title too.
    texts = [plain.replace("\r\n", "\n"), "askbridge\n" + html.in_pieces(markup)]
    for token in tokens:
        texts = [text.replace(token, links.NO_TOKEN) for text in texts]
    return texts


def to_compare(settings: EmailSettings, sent: SentCard, kept: Sequence[Copy]) -> list[str]:
    """Give all that a reply may quote. A card that went out before replies were set up has no copy, and is redrawn."""
    texts = [text for copy in kept for text in copy.texts]
    if any(copy.is_card for copy in kept):
        return texts
    for prompt in {sent.prompt, replace(sent.prompt, votes=(), outcome=None)}:
        card = Card(
            id=sent.card_id,
            address=sent.address,
            prompts=(prompt,),
            tokens=(links.NO_TOKEN,),
            digest=sent.digest,
            timezone=sent.timezone,
        )
        texts += of_mail(compose.card_mail(settings, card, 0, {}), ())
    return texts


def is_read_back(copy: str) -> bool:
    return f"{links.reference(links.NO_TOKEN)}.rb-" in copy


def echoed_lines(texts: Sequence[str]) -> list[str]:
    """Give the person's own lines that a read-back shows to them. In plain text, each has a bar before it."""
    lines = (line for text in texts if is_read_back(text) for line in text.split("\n"))
    return [line for line in lines if line.startswith("| ")]
