"""Chooses what explains an XML page: a stylesheet, a known format, a rule, CSS or a schema."""

from msgspec import Struct

from xmlcrawl.model import Mode
from xmlcrawl.parse.elements import XHTML
from xmlcrawl.parse.feeds import read_feed
from xmlcrawl.parse.instructions import Instructions, instructions_of
from xmlcrawl.parse.links import absolute
from xmlcrawl.parse.markup import Extras
from xmlcrawl.parse.outcome import Outcome
from xmlcrawl.parse.rules import RuleBook
from xmlcrawl.parse.schema import addresses_in, schema_of
from xmlcrawl.parse.sitemaps import read_xml_sitemap
from xmlcrawl.parse.source import Source, XmlParser
from xmlcrawl.parse.supply import Supply, Unavailable
from xmlcrawl.parse.tree import read_tree
from xmlcrawl.parse.xsl.styled import StyledPage
from xmlcrawl.parse.xsl.stylesheet import find_stylesheet


class XmlPage(Struct):
    page: Source
    xml: XmlParser
    supply: Supply
    rules: RuleBook
    extras: Extras

    def read(self, mode: Mode, explain: bool = False) -> Outcome:
        page, root = self.page, self.page.root
        named = instructions_of(root)
        stylesheet = absolute(page.url, named.xsl) if named.xsl else ""
        if sitemap := read_xml_sitemap(root):
            outcome = Outcome(sitemap, "it is a sitemap")
        else:
            styled = self._by_stylesheet(named, mode, explain) if named.xsl else None
            outcome = styled or self._unstyled(named)
            rule = self.rules.find(root, stylesheet)
            if rule and not (styled and rule.shipped):
                outcome.reading = rule.apply(root, outcome.reading)
                outcome.vocabulary = rule.vocabulary
                outcome.why = f"the rule file {rule.vocabulary.source} applies; " + outcome.why
        outcome.source, outcome.stylesheet = page, stylesheet
        outcome.reading.assets += named.css
        outcome.reading.problems += page.problems
        return outcome

    def _by_stylesheet(self, named: Instructions, mode: Mode, explain: bool) -> Outcome | None:
        """None when the stylesheet is missing, or is broken and gives nothing."""
        try:
            sheet = find_stylesheet(named.xsl or "", self.page, self.xml, self.supply)
        except Unavailable as error:
            self.page.problems.append(f"no stylesheet: {error}")
            return None
        finally:
            self.supply.wait()
        self.page.problems += sheet.problems
        styled = StyledPage(self.page, sheet, named.params, self.xml, self.supply, self.extras)
        outcome = styled.read(mode)
        empty = not (outcome.reading.links or outcome.reading.text.strip())
        if empty and outcome.shown is None and not sheet.program.plain:
            return None
        if explain:
            outcome.vocabulary = sheet.program.vocabulary
        return outcome

    def _unstyled(self, named: Instructions) -> Outcome:
        page, root, url = self.page, self.page.root, self.page.url
        if str(root.tag).startswith(f"{{{XHTML}}}"):
            reading = read_tree(root, url, "html", extras=self.extras)
            return Outcome(reading, "it is XHTML", root, page.encoding)
        if feed := read_feed(root, url):
            return Outcome(feed, f"it is a known format, {feed.method}")
        layout = None
        if named.css:
            from xmlcrawl.parse.css import layout_of

            layout = layout_of(page, named.css, self.xml.cache, self.supply)
        schema = schema_of(page, self.xml, self.supply)
        addresses = addresses_in(root, schema) if schema else None
        reading = read_tree(
            root, url, "xml", layout=layout, addresses=addresses, extras=self.extras
        )
        why = "no stylesheet, rule, schema or known format explains it"
        if layout:
            reading.method, why = "css", "a CSS stylesheet lays it out"
        elif addresses:
            reading.method, why = "schema", "its XML Schema says which values are URIs"
        elif reading.links:
            reading.method, why = "xlink", "it has XLink or XHTML links"
        titles = (it for it in root.iter("{*}title") if not (layout and it in layout.hidden))
        reading.title = reading.title or next((" ".join(it.itertext()) for it in titles), "")
        return Outcome(reading, why)
