"""The mirror follows the crawl's rule files."""

from tests.sites import LOC, ROOT, xml, xsl
from xmlcrawl.mirror import mirror

RULE = """
applies = [{stylesheet = "s.xsl"}]
rewrite = [{from = '[.]htm$', to = ".xml"}]
"""


def test_a_link_that_a_rule_rewrites_leads_to_the_mirrored_page(crawl_of, tmp_path):
    files = {"/a.xml": xml('<d><loc href="b.htm#end">on</loc></d>'), "/b.xml": xml("<d>b</d>")}
    crawl = crawl_of(files | {"/s.xsl": xsl(ROOT, LOC)})
    (crawl.folder / "rule.toml").write_text(RULE)
    mirror(tmp_path, dir=crawl.run("/a.xml", job="parse.rules = ['rule.toml']").folder)
    assert 'href="b.html#end"' in (tmp_path / "a.html").read_text()
