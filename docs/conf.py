"""Sphinx's settings. Tables of contents are added here, so the pages stay plain Markdown."""

import re
import sys
from importlib import import_module, metadata
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS))

project = html_title = "saltree"
release = metadata.version(project)
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_gallery.gen_gallery",
    "api_pages",
]
sphinx_gallery_conf = import_module("manual_gallery").SETTINGS
import_module("manual_gallery").copy_examples()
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
    """List the pages in the groups and the order of the README. Sphinx names any that it lacks."""
    if page == "index":
        manual = (DOCS.parent / "README.md").read_text(encoding="utf-8").split("\n## Manual\n")[1]
        for group in manual.split("\n### ")[1:]:
            pages = re.findall(r"^\| \[[^]]*\]\(docs/([\w/-]+)\.md\)", group, re.M)
            pages += ["gallery/index"] * ("examples" in pages)
            caption = f":caption: {group.splitlines()[0]}"
            source[0] += "\n".join(["\n```{toctree}", ":hidden:", caption, *pages, "```"])


def setup(app):
    app.connect("source-read", add_contents)
