"""Sphinx settings for tools/build_site.py."""

project = html_title = "drbm_edu"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinxcontrib.katex"]
html_theme = "furo"
html_show_copyright = False
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 2
# MathML needs no fonts or styles from the network, so the site reads the same offline.
katex_options, katex_css_path = 'output: "mathml"', "katex-math.css"
nb_execution_mode = "off"
default_role = "literal"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True
