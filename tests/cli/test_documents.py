"""Editing a client's configuration in place."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.connect.base import commented_json, loose_json
from bridge.connect.documents import Toml
from bridge.connect.edits import Entries, Value

words = st.text('ab/*,"\\]}é ', max_size=6)
values = st.recursive(
    words | st.integers() | st.none(),
    lambda v: st.lists(v, max_size=3) | st.dictionaries(words, v, max_size=3),
    max_leaves=6,
)
gaps = st.sampled_from(["", " ", "\n  ", ' // a, "b" }\n', "/* , ] */"])


def written(value, draw):
    """As a person might write it, with comments and trailing commas anywhere."""
    if isinstance(value, dict):
        members, ends = [f"{json.dumps(k)}{draw(gaps)}:{written(v, draw)}" for k, v in value.items()], "{}"
    elif isinstance(value, list):
        members, ends = [written(item, draw) for item in value], "[]"
    else:
        return draw(gaps) + json.dumps(value) + draw(gaps)
    comma = draw(st.sampled_from(["", ","])) if members else ""
    return draw(gaps) + ends[0] + draw(gaps) + ",".join(members) + comma + draw(gaps) + ends[1]


@given(
    st.dictionaries(words, values, max_size=3),
    st.lists(st.integers(0, 3), max_size=4),
    st.lists(st.integers(0, 2), unique=True),
    st.data(),
)
def test_edits_change_only_what_they_name(theirs, entries, wanted, data):
    text = written(theirs | {"list": entries}, data.draw)
    document = loose_json(text)
    for edit in (Value(("servers", "askbridge"), {"url": "u"}), Entries(("list",), wanted, lambda entry: entry < 3)):
        edit.apply(document)
    after = dict(loose_json(document.text).data)
    listed = after.pop("list", [])
    assert after == theirs | {"servers": {"askbridge": {"url": "u"}}}
    assert (set(listed) - {3}, listed.count(3)) == (set(wanted), entries.count(3))
    if "list" in document.data:
        assert [document.text.count(mark) for mark in ("// a", "/* , ]")] == [text.count("// a"), text.count("/* , ]")]


@pytest.mark.parametrize("text", ['{"a": 1,}', "{,}", '{"a": 1} x', "/* open", "{a: 1}"])
def test_what_a_client_would_not_read_is_refused(text):
    with pytest.raises(ValueError, match="line 1"):
        commented_json(text)


@pytest.mark.parametrize(
    "text",
    [
        "servers = { other = { a = 1 } }\nhooks = { Pre = [{ x = 1 }] }\n",
        'servers.other.a = 1\nhooks.Pre = [{ x = 1 }]\nmodel = "m"\n',
        "[servers.other]\na = 1\n[[hooks.Pre]]\nx = 1\n[tui]\nb = 1\n[servers.askbridge]\nold = 1\n[hooks.state]\n",
    ],
    ids=["inline", "dotted", "scattered"],
)
def test_toml_of_any_layout_takes_an_edit(text):
    document, entry, hook = Toml(text), {"url": "u", "headers": {"a": "b"}}, {"hooks": [{"command": "c"}]}
    expected = Toml(text).data
    expected["servers"]["askbridge"] = entry
    expected["hooks"]["Pre"].append(hook)
    for edit in (Value(("servers", "askbridge"), entry), Entries(("hooks", "Pre"), [hook])):
        edit.apply(document)
    assert Toml(document.text).data == expected


def test_a_comment_on_the_next_table_outlives_ours():
    document = Toml(
        "[servers.askbridge]\nold = 1\n\n# On hooks\n[[hooks.Pre]]\nx = 1\n\n# On the screen\n[tui]\nb = 1\n"
    )
    for edit in (Value(("servers", "askbridge"), {"url": "u"}), Entries(("hooks", "Pre"), [], lambda entry: True)):
        edit.apply(document)
    assert document.data == {"servers": {"askbridge": {"url": "u"}}, "tui": {"b": 1}}
    assert ("# On hooks" in document.text, "# On the screen\n[tui]" in document.text) == (True, True)
