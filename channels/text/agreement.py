"""Plain agreement and refusal: "yes", "ok, go ahead", "no". These can pick an option, so the lists are short."""

import re
from dataclasses import dataclass

from channels.text.plain import fold
from channels.values import Prompt

_LONGEST = 60
_YES = r"yes|yep|yeah|yup|y|ja|jawohl|oui|sí|sì|si|sim|да|はい|是|是的|네|예"
_GO_AHEAD = r"(?:please )?go ahead|do it|please do|adelante|allez-y|vas-y|mach das"
_OK = r"ok|okay|sure|alright|d'accord|vale|in ordnung"
_NO = r"no|nope|n|nein|non|não|nee|nej|nei|нет|いいえ|否|不|아니요|아니오"
_YES_VERB = (
    r"approved?|allow(?:ed)?|accept(?:ed)?|lgtm|genehmig(?:t|en)|erlaub(?:t|en)|freigeben|freigegeben|annehmen|"
    r"akzeptier(?:t|en)|approuv(?:é|er)|autoris(?:é|er)|accept(?:é|er)|aproba(?:do|r)|permiti(?:do|r)|acepta(?:do|r)|"
    r"aprova(?:do|r)|aceitar|approva(?:to)?|accetta(?:to)?|consenti|goedkeuren|goedgekeurd|toestaan|承認"
)
_NO_VERB = (
    r"reject(?:ed)?|deny|denied|declined?|ablehnen|abgelehnt|verweiger(?:t|n)|refus(?:é|er)|rejet(?:é|er)|"
    r"rechaza(?:do|r)|denega(?:do|r)|rejeita(?:do|r)|recusa(?:do|r)|negar|rifiuta(?:to)?|weigeren|afwijzen|afgewezen|却下"
)
_GAP = r"[ ,.!、。–—-]+"
# "Yes" to a question that holds one of these may mean either option.
_TURNS_AROUND = re.compile(
    r"\b(?:not|no|never|nothing|none|neither|without|cannot|reject\w*|den(?:y|ied|ial)|declin\w+|refus\w+|cancel\w*|"
    r"abort\w*|stop\w*|skip\w*|block|veto|revok\w+|halt|hold|postpone|withh[eo]ld|object|objections?|against|mind|"
    r"nicht|kein\w*|nie|ablehn\w+|abbrech\w+|stornier\w+|pas|jamais|rejet\w+|annul\w+|nunca|rechaz\w+|deneg\w+|"
    r"não|rejeit\w+|recus\w+|non|rifiut\w+|niet|geen|afwijz\w+|weiger\w+|ikke|inte|не|отклон\w+|отмен\w+)\b|"
    r"n't\b|ない|ません|却下|中止|不|拒绝|取消|않|거부|취소"
)
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|dont|nope|hang on|pause|undo|retract\w*|withdr[ae]w\w*|t(?:ake|aking|ook) (?:\w+ ){0,3}back|"
    r"mistake|wrong|break|broken|fail\w*|ignore|disregard|enough|scratch that|oops|"
    r"unapprov\w+|mis-?click\w*|accident\w*|remove my|"
    r"nein|warte\w*|zurück\w*|attend\w*|arrêt\w+|espera\w*|aspetta\w*|wacht\w*|стоп)\b|"
    r"待|等等|(?<![\w-])-1\b"
)
_REFUSING_EMOJI = re.compile(
    r"[👎🛑❌❎✖⛔🚫✋🙅⚠🚨🔴⏸]|"
    r":(?:-1|thumbsdown|octagonal_sign|stop_sign|x|negative_squared_cross_mark|heavy_multiplication_x|no_entry|"
    r"no_entry_sign|hand|raised_hand|no_good|(?:wo)?man-gesturing-no|warning|rotating_light|"
    r"red_circle|double_vertical_bar|stop|no|nope):"
)


@dataclass(frozen=True, slots=True)
class Agreement:
    """A reply that is only a yes or a no."""

    is_yes: bool
    is_verb: bool = False  # like "approved"
    is_weak: bool = False  # like "ok", which people also say of what they have only read


def _up_to_three(*phrases: str) -> re.Pattern[str]:
    phrase = f"(?:{'|'.join(phrases)})"
    return re.compile(rf"{phrase}(?:{_GAP}{phrase}){{0,2}}[.!。]{{0,3}}(?<!\.\.)")


_REPLIES = (
    (_up_to_three(_OK), Agreement(is_yes=True, is_weak=True)),
    (_up_to_three(_OK, _YES, _GO_AHEAD), Agreement(is_yes=True)),
    (_up_to_three(_OK, _YES, _GO_AHEAD, _YES_VERB), Agreement(is_yes=True, is_verb=True)),
    (_up_to_three(_NO), Agreement(is_yes=False)),
    (_up_to_three(_NO, _NO_VERB), Agreement(is_yes=False, is_verb=True)),
)


def read(text: str) -> Agreement | None:
    """Read text that is a yes or a no, and nothing else."""
    if len(text) > _LONGEST:
        return None
    folded = fold(text)
    for pattern, agreement in _REPLIES:
        if pattern.fullmatch(folded):
            return agreement
    return None


def pair_of(prompt: Prompt) -> dict[bool, int] | None:
    """Give the positions of the yes and of the no, if that is all that the options are."""
    options = prompt.options
    if prompt.is_approval:  # its further options are grants, which nobody gives by a plain yes
        options = options[:2]
    if len(options) != 2 or prompt.multiple:
        return None
    labels = [read(option.label) for option in options]
    pair = {label.is_yes: index for index, label in enumerate(labels) if label}
    if len(pair) != 2:
        return None
    return pair


def option_for(agreement: Agreement, prompt: Prompt) -> int | None:
    """Give the position of the option that a yes or a no surely picks."""
    pair = pair_of(prompt)
    if pair is None or is_turned_around(prompt):
        return None
    index = pair[agreement.is_yes]
    label = read(prompt.options[index].label)
    if agreement.is_verb and not (label and label.is_verb):  # to "Is the invoice wrong?", "approved" is no yes
        return None
    return index


def is_turned_around(prompt: Prompt) -> bool:
    """Say whether the question holds a negation or a refusing word."""
    return bool(_TURNS_AROUND.search(fold(prompt.question).replace("_", " ")))


def may_object(text: str) -> bool:
    """Say whether words could be against what their writer has chosen. It errs towards yes."""
    folded = fold(text)
    return bool(_TURNS_AROUND.search(folded) or _SECOND_THOUGHTS.search(folded) or has_refusing_emoji(text))


def has_refusing_emoji(text: str) -> bool:
    return bool(_REFUSING_EMOJI.search(text))
