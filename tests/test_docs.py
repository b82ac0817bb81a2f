"""The manual's links, paths and examples are real."""

import re
from pathlib import Path

import pytest

from bridge.settings.team_file import parse_team

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("docs/*/*.md")),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_every_module_that_a_page_names_exists(page):
    text = page.read_text()
    links = re.findall(r'(?:\]\(|src=")(?!http)([\w./-]*)(?:#([\w-]+))?', text)
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    modules = re.findall(r"`((?:bridge|channels|storage|tests)/(?!chat/)[\w/.]+)`", text)
    broken = [path for path, anchor in targets if not path.exists() or (anchor and anchor not in anchors(path))]
    assert broken + [name for name in modules if not (ROOT / name).exists()] == []


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if str(page.relative_to(ROOT)) not in PAGES[0].read_text()] == []


def test_the_team_file_in_the_manual_is_valid():
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs/how-to/teams.md").read_text(), re.DOTALL)[1]
    assert parse_team(text, Path("team.toml")).routes["production"].quorum == 2
