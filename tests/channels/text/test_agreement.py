"""Plain agreement picks an option, and anything less plain is only offered."""

import pytest

from channels.text.replies import read_chat
from channels.values import Option, Prompt, Talk

YES_NO, VERBS, PLACES = ("Yes", "No"), ("Allow", "Deny"), ("Staging", "Production")
STORES = ("Postgres", "MySQL", "SQLite")


def read(text, labels, question="Publish it?", **more):
    options = tuple(Option(label, label.lower()) for label in labels)
    return read_chat(text, Prompt(id="id", ref="Q-1", question=question, agent="a", options=options, **more))


def picked(text, labels, **more):
    return [labels[index] for index in read(text, labels, **more).choices]


def suggested(text, labels, **more):
    reading = read(text, labels, **more)
    assert reading.kind == "comment"
    return labels[reading.suggestion.index] if reading.suggestion else None


@pytest.mark.parametrize("text", ["yes", "Yep!", "ok, go ahead", "OK", "Ja", "Sí, adelante.", "yes please"])
@pytest.mark.parametrize("labels", [YES_NO, VERBS, ("Oui", "Non"), ("Genehmigen", "Ablehnen")])
def test_a_plain_yes_picks_the_yes(text, labels):
    assert picked(text, labels) == [labels[0]]


@pytest.mark.parametrize("text", ["no", "Nope.", "no thanks", "nein"])
def test_a_plain_no_picks_the_no_wherever_it_stands(text):
    assert picked(text, ("Decline", "Accept")) == ["Decline"]


@pytest.mark.parametrize(("text", "label"), [("Approved", "Allow"), ("LGTM", "Allow"), ("rejected", "Deny")])
def test_a_verb_picks_among_verbs(text, label):
    assert picked(text, VERBS) == [label]


def test_a_verb_is_only_offered_among_yes_and_no():
    assert suggested("Approved", YES_NO) == "Yes"


def test_a_plain_yes_gives_no_grant():
    assert picked("yes", (*VERBS, "Allow for this session: this command"), is_approval=True) == ["Allow"]


@pytest.mark.parametrize("labels", [PLACES, ("Yes", "No", "Later"), ("Yes, delete all", "No"), ("Approve", "Wait")])
def test_agreement_picks_nothing_among_other_options(labels):
    assert picked("go ahead", labels) == []


@pytest.mark.parametrize("text", ["yes?", "yes...", "yes but later", "no, go ahead", "yeah no", "ok, thanks", "not ok"])
def test_more_than_plain_agreement_picks_nothing(text):
    assert picked(text, VERBS) == []


@pytest.mark.parametrize("question", ["Reject this invoice?", "Shouldn't we wait?", "Nicht senden?", "Cancel it?"])
def test_agreement_with_a_question_that_refuses_is_only_offered(question):
    assert suggested("ok", YES_NO, question=question) == "Yes"


def test_yes_to_rejecting_is_offered_as_reject():
    assert suggested("yes", ("Approve", "Reject"), question="Reject this invoice?") == "Reject"


def test_ok_only_acknowledges_once_people_are_talking():
    assert suggested("ok", VERBS, talk=Talk(has_begun=True)) == "Allow"


def test_yes_still_picks_once_people_are_talking():
    assert picked("yes", VERBS, talk=Talk(has_begun=True)) == ["Allow"]


@pytest.mark.parametrize("labels", [YES_NO, VERBS])
def test_yes_may_answer_another_question_that_was_just_asked(labels):
    assert picked("yes", labels, talk=Talk(has_open_question=True)) == []


@pytest.mark.parametrize("text", ["1", "Allow"])
def test_a_number_or_a_verb_picks_whatever_was_just_asked(text):
    assert picked(text, VERBS, talk=Talk(has_open_question=True)) == ["Allow"]


def test_yes_takes_the_option_that_was_suggested():
    assert picked("yes", PLACES, talk=Talk(has_begun=True, suggested=1)) == ["Production"]


def test_yes_to_a_suggested_no_is_unclear():
    assert read("yes", YES_NO, talk=Talk(has_begun=True, suggested=1)).kind == "unclear"


@pytest.mark.parametrize(
    ("text", "labels", "label"),
    [
        ("prod", PLACES, "Production"),
        ("the second one", PLACES, "Production"),
        ("the last one", STORES, "SQLite"),
        ("Prodution", PLACES, "Production"),
        ("I'd say 2", PLACES, "Production"),
        ("Let's use Postgres.", STORES, "Postgres"),
        ("postgresql", STORES, "Postgres"),
        ("Postgres, we know it well", STORES, "Postgres"),
        ("fine by me", VERBS, "Allow"),
        ("Sounds good, thanks!", YES_NO, "Yes"),
        ("Yes that's fine", VERBS, "Allow"),
        ("Happy to approve", VERBS, "Allow"),
        ("Rejected, too expensive", VERBS, "Deny"),
        ("Ship to prod", PLACES, "Production"),
        ("option two", PLACES, "Production"),
        ("Not approved", VERBS, "Deny"),
        ("publish it", YES_NO, "Yes"),
        ("LGTM", ("Accept", "Send back", "Drop"), "Accept"),
        ("the 12th", ("Tuesday 12 Jan", "Friday 15 Jan"), "Tuesday 12 Jan"),
        ("no problem", YES_NO, "Yes"),
        ("please don't", VERBS, "Deny"),
    ],
)
def test_words_that_seem_to_mean_an_option_suggest_it(text, labels, label):
    assert suggested(text, labels) == label


@pytest.mark.parametrize(
    "text",
    [
        "not prod",
        "don't use production",
        "prod?",
        "staging, then production",
        "production but after 5",
        "Ben",
        "Production is down",
    ],
)
def test_a_doubt_or_a_condition_suggests_nothing(text):
    assert suggested(text, PLACES) is None


@pytest.mark.parametrize(
    "text",
    ["not ok", "don't allow it", "not sure", "sorry", "yes but later", "no, go ahead", "No rush", "ok let me check"],
)
def test_a_mixed_or_a_doubtful_yes_suggests_nothing(text):
    assert suggested(text, VERBS) is None


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Aurora", "words"),
        ("See https://x.test/?a=1", "words"),
        ("Which release do you mean?", "comment"),
        ("Which one?! :thinking_face:", "comment"),
        ("Which one? Thanks", "comment"),
        ("どれですか？", "comment"),
    ],
)
def test_with_no_options_words_answer_unless_they_ask(text, kind):
    assert read(text, ()).kind == kind
