"""Sphinx's settings. Tables of contents are added here, so the pages stay plain Markdown."""

import re
import sys
from importlib import metadata
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS))

project = html_title = "saltree"
release = metadata.version(project)
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "api_pages"]
myst_heading_anchors = 3
smartquotes_action = "D"  # dashes only, so that quoted values can be copied

default_role = "py:obj"
add_module_names = False
autodoc_inherit_docstrings = False
autodoc_typehints = "none"  # api_pages gives them as they are written
maximum_signature_line_length = 88
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]  # takes several names on one line
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_copy_source = False
html_show_copyright = False


def add_contents(app, page, source):
    """List the pages in the README's order, and then any that it does not link."""
    if page == "index":
        readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
        listed = re.findall(r"^\W*\[[^]]*\]\(docs/([\w-]+)\.md\)", readme, re.M)
        # The README's list comes last, so a page's last mention gives its place.
        pages = list(dict.fromkeys(reversed(listed)))[::-1]
        pages += sorted({path.stem for path in DOCS.glob("*.md")} - {page, *pages})
        source[0] += "\n".join(["\n```{toctree}", ":hidden:", *pages, "```"])


def setup(app):
    app.connect("source-read", add_contents)
