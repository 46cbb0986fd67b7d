"""TeX as MathML, which a browser draws without a script or a download."""

import re

from docutils import nodes
from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger
from sphinx.writers.html5 import HTML5Translator


def write_formula(writer: HTML5Translator, node: nodes.Element) -> None:
    is_block = isinstance(node, nodes.math_block)
    try:
        formula = tex2mathml(node.astext(), as_block=is_block)
    except MathError as error:
        getLogger(__name__).warning(str(error), location=node)
        raise nodes.SkipNode from None
    formula = re.sub("<mo>(?=[⟨⟩‖])", '<mo stretchy="false">', formula)
    formula = re.sub("<mi>(?=[a-zA-Z]{2})", '<mi class="function">', formula)
    writer.body.append(f'<div class="formula">{formula}</div>' if is_block else formula)
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_formula, None), (write_formula, None))
