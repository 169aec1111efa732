"""The vocabulary's entries read as the truth about a site's tags."""

import pickle

import pytest

from tests.parse.offline import value
from tests.parse.xsl.analysis.reading import explain, sheet
from tests.sites import LOC, template, xsl
from xmlcrawl.parse.xsl.analysis.formulas import MAX_CALLS, MAX_CASES, MAX_LENGTH, MAX_NESTING

GO = '<a href="{$to}">go</a>'
LINK = f'<xsl:template name="link"><xsl:param name="to"/>{GO}</xsl:template>'


def rows(files, role):
    entries = explain("<r>x</r>", files, "vocabulary").vocabulary.entries
    return {(entry.pattern, entry.value) for entry in entries if entry.role == role}


def variable(select, name="to"):
    return f'<xsl:variable name="{name}" select="{select}"/>'


def call(select):
    passed = f'<xsl:with-param name="to" select="{select}"/>'
    return f'<xsl:call-template name="link">{passed}</xsl:call-template>'


def loop(select, body):
    return f'<xsl:for-each select="{select}">{body}</xsl:for-each>'


def test_each_role_with_its_line():
    rules = [
        LOC,
        template("head", "<h3><xsl:apply-templates/></h3>"),
        template("lead", f'<p class="summary">{value(".")}</p>'),
        template("para", "<p><xsl:apply-templates/></p>"),
        template("em", "<i><xsl:apply-templates/></i>"),
        template("memo", ""),
    ]
    vocabulary = explain("<r>x</r>", sheet(*("\n" + rule for rule in rules))).vocabulary
    assert [(e.pattern, e.role, e.value, e.line) for e in vocabulary.entries] == [
        ("loc", "link", "@href", 2),
        ("/*/title", "title", ".", 1),
        ("lead", "abstract", ".", 4),
        ("head", "heading", ".", 3),
        ("/", "body", ".", 1),
        ("para", "body", ".", 5),
        ("memo", "hidden", "", 7),
    ]
    assert pickle.loads(pickle.dumps(vocabulary)) == vocabulary


CHOICE = f"""<xsl:variable name="to"><xsl:choose><xsl:when test="@a">{value("@a")}</xsl:when>
    <xsl:otherwise>{value("@b")}.xml</xsl:otherwise></xsl:choose></xsl:variable>"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (call("@a"), {("s", "@a")}),
        (variable("concat($top, @a)") + GO, {("s", "concat(/r/@top, @a)")}),
        (variable("@n + 1", "n") + call("$n * 2"), {("s", "(@n + 1) * 2")}),
        (loop("t/u", call("@a")), {("s/t/u", "@a")}),
        (variable("@a") + loop("t/u", GO), {("s/t/u", "../../@a")}),
        (variable("@a") + loop("//u", GO), {("//u", "$to")}),
        (CHOICE + GO, {("s[@a]", "@a"), ("s[not(@a)]", "concat(@b, '.xml')")}),
        (call("key('k', @a)/@b"), {("s", "key('k', @a)/@b")}),
        ('<a href="#{@a}"/><a name="{@b}"/>', set()),
    ],
)
def test_a_links_value_is_followed_to_the_source(body, expected):
    assert rows(sheet(variable("r/@top", "top"), LINK, template("s", body)), "link") == expected


def test_templates_that_never_run_say_nothing():
    main = xsl('<xsl:import href="m.xsl"/>', template("loc", ""), template("s", GO, 'mode="off"'))
    assert rows({"s.xsl": main, "m.xsl": xsl(LOC)}, "link") == set()


def test_what_another_template_shows_is_not_called_hidden():
    rules = sheet(template("name", ""), template("s", f"<h2>{value('name')}</h2>"))
    assert (rows(rules, "hidden"), rows(rules, "heading")) == (set(), {("s/name", ".")})


def test_values_past_the_limits_stay_behind_their_names():
    long = variable(f"'{'x' * MAX_LENGTH}'") + '<a href="{string($to)}"/>'
    assert rows(sheet(template("s", long)), "link") == {("s", "string($to)")}
    chain = "".join(variable(f"$v{n}", f"v{n + 1}") for n in range(MAX_NESTING + 2))
    deep = variable("@a", "v0") + chain + f'<a href="{{$v{MAX_NESTING + 2}}}"/>'
    assert rows(sheet(template("s", deep)), "link") == {("s", "$v1")}
    tests = "".join(f'<xsl:if test="@a{n}">{n}</xsl:if>' for n in range(MAX_CASES))
    branching = f'<a><xsl:attribute name="href">{tests}</xsl:attribute></a>'
    assert len(rows(sheet(template("s", branching)), "link")) == MAX_CASES


def test_calls_that_multiply_are_cut_off():
    def twice(n):
        return f'<xsl:call-template name="t{n}"/>' * 4

    count = MAX_CALLS.bit_length()
    rules = [f'<xsl:template name="t{n}">{twice(n + 1)}</xsl:template>' for n in range(count)]
    assert rows(sheet(*rules, template("s", twice(0)), LOC), "link") == {("loc", "@href")}
