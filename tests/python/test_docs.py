"""The docs' links lead somewhere, and the source files that they name exist."""

import re
import unittest

from support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page.relative_to(ROOT)}: {link}"


class Docs(unittest.TestCase):
    def test_links(self):
        self.assertGreater(len(PAGES), 10)
        self.assertEqual([link for page in PAGES for link in broken_links(page)], [])

    def test_paths(self):
        pattern = r"`((?:src|include|tests|apps|cmake|scripts)/[a-z0-9_./-]*)`"
        named = {path for page in PAGES for path in re.findall(pattern, page.read_text())}
        self.assertGreater(len(named), 10)
        self.assertEqual(sorted(path for path in named if not (ROOT / path).exists()), [])
