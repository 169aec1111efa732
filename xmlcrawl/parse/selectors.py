"""CSS selectors as XPath."""

from typing import Any

from cssselect import GenericTranslator
from cssselect.xpath import XPathExpr


class XmlTranslator(GenericTranslator):
    """In CSS a bare name matches in any namespace; in XPath it matches in none."""

    def xpath_element(self, selector: Any) -> XPathExpr:
        if selector.namespace or not selector.element:
            return super().xpath_element(selector)
        return XPathExpr(condition=f"local-name() = {self.xpath_literal(selector.element)}")
