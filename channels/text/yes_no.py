"""Which of a question's options say yes, and which say no."""

import re
from collections.abc import Sequence

from channels.text.plain import fold

_PLAIN_NO = frozenset(
    {"no", "nope", "don't", "nein", "non", "não", "nao", "nee", "nej", "nei", "nie", "ne", "ei", "hayır", "нет", "ні"}
    | {"いいえ", "否", "不", "아니요", "아니오"}
)
_NO = _PLAIN_NO | {
    *("n", "deny", "reject", "decline", "cancel", "abort", "stop"),
    *("ablehnen", "abbrechen", "verweigern", "refuser", "rejeter", "annuler", "rechazar", "denegar", "cancelar"),
    *("rejeitar", "recusar", "negar", "rifiuta", "annulla", "weigeren", "afwijzen", "annuleren"),
}
_YES = frozenset(
    {"yes", "y", "ok", "okay", "go", "allow", "approve", "accept", "confirm", "proceed", "continue"}
    | {"ja", "oui", "sí", "si", "sì", "sim", "tak", "ano", "kyllä", "evet", "да", "так", "はい", "是", "예", "네"}
    | {"erlauben", "genehmigen", "annehmen", "akzeptieren", "autoriser", "approuver", "accepter", "permitir"}
    | {"aprobar", "aceptar", "aprovar", "aceitar", "consenti", "approva", "accetta", "toestaan", "goedkeuren"}
)
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")


def consents(labels: Sequence[str]) -> list[str]:
    """Give the labels that open with a yes."""
    return [label for label in labels if _first_word(label) in _YES]


def refusals(labels: Sequence[str]) -> list[str]:
    """Give the labels that are the no of a yes and a no. "Cancel" or "No cache" may be just one choice among others."""
    distinct = dict.fromkeys(labels)
    if consents(labels):
        return [label for label in distinct if _first_word(label) in _NO]
    return [label for label in distinct if _is_plain_no(label)]


def _first_word(label: str) -> str:
    word = _WORD.search(fold(label))
    return word[0] if word else ""


def _is_plain_no(label: str) -> bool:
    words = _WORD.findall(fold(label))
    return len(words) == 1 and words[0] in _PLAIN_NO
