"""The manual as a site: ``sphinx-build -W docs build/manual``. It needs no network."""

import sys
from pathlib import Path

import rown_geoopt

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "rown_geoopt"
release = rown_geoopt.__version__

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "_site.api",
    "_site.commands",
    "_site.formulas",
    "_site.navigation",
]

# Markdown as a repository's viewer shows it.
myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4
myst_dmath_allow_digits = myst_dmath_allow_space = False  # so that a price is no formula
smartquotes = False  # which would turn --flag into a dash

default_role = "py:obj"
add_module_names = False
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autosummary_generate = False
maximum_signature_line_length = 90
numpydoc_show_class_members = False
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["_site/style.css"]
html_css_files = ["style.css"]
html_copy_source = html_show_copyright = False
html_show_search_summary = False  # a page that is opened from a file may not fetch the others
