"""The manual's links, paths and examples are real."""

import re
from pathlib import Path

import pytest

from bridge.settings.team_file import parse_team
from channels.text import markup
from channels.text.markup_html import to_html

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("docs/*/*.md")),
]
CONTEXT_PAGE = ROOT / "docs/reference/context.md"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_every_module_that_a_page_names_exists(page):
    text = page.read_text()
    links = re.findall(r'(?:\]\(|src=")(?!http)([\w./-]*)(?:#([\w-]+))?', text)
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    modules = re.findall(r"`((?:bridge|channels|storage|tests)/(?!chat/)[\w/.]+)`", text)
    broken = [path for path, anchor in targets if not path.exists() or (anchor and anchor not in anchors(path))]
    assert broken + [name for name in modules if not (ROOT / name).exists()] == []


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES[1:] if str(page.relative_to(ROOT)) not in PAGES[0].read_text()] == []


def test_the_team_file_in_the_manual_is_valid():
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs/how-to/teams.md").read_text(), re.DOTALL)[1]
    assert parse_team(text, Path("team.toml")).routes["production"].quorum == 2


def test_every_page_that_the_source_names_exists():
    sources = [ROOT / ".env.example", ROOT / "client/README.md", *ROOT.glob("deploy/*"), *ROOT.glob("examples/*.toml")]
    for folder in ("bridge", "channels", "storage", "examples", "client/src"):
        sources += (ROOT / folder).rglob("*.py")
    named = {page for source in sources for page in re.findall(r"docs/[\w/-]+\.md", source.read_text())}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_the_first_example_of_a_context_is_drawn_as_its_page_says():
    example = re.search(r"```text\n(.*?)\n```", CONTEXT_PAGE.read_text(), re.DOTALL)[1]
    html = to_html(example)
    assert "<h3>Plan</h3>" in html
    assert "<strong>Risk:</strong>" in html
    assert 'the run (<a href="https://ci.example.com/1240"' in html
    assert "rm -rf /srv/*/cache/*.tmp" in html
    assert '<span class="del">-    check_auth(user)</span>' in html
    assert '<span class="add">+    pass</span>' in html


@pytest.mark.parametrize(
    ("written", "drawn"),
    [
        ("Delete the **old** files.", "Delete the <strong>old</strong> files."),
        ("rm -r **old**", "rm -r **old**"),
        ("Run this: rm **old**", "Run this: rm **old**"),
    ],
)
def test_stars_are_drawn_as_the_context_page_says(written, drawn):
    assert f"| `{written}` |" in CONTEXT_PAGE.read_text()
    assert to_html(written) == f"<p>{drawn}</p>"


def test_a_trailing_space_is_spelled_out_as_the_context_page_shows():
    shown = markup.as_shown("-retries = 3\n+retries = 3 ")
    assert f"```text\n{shown}\n```" in CONTEXT_PAGE.read_text()
