"""Reduce a template's instructions to constants and actions.

What only a stylesheet with gaps can hold is read as far as it goes: see gaps.py.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from xmlcrawl.parse.xsl.analysis import expressions, output
from xmlcrawl.parse.xsl.analysis.dispatch import (
    Part,
    Step,
    Table,
    as_action,
    as_step,
    child_nodes,
    for_each,
)
from xmlcrawl.parse.xsl.analysis.expressions import Fragment, text_of
from xmlcrawl.parse.xsl.analysis.patterns import kind_of
from xmlcrawl.parse.xsl.analysis.places import VALUE, Place
from xmlcrawl.parse.xsl.analysis.run import (
    NO_ENV,
    UNKNOWN,
    Action,
    Env,
    Getter,
    Node,
    Run,
    T,
    Unreadable,
    doubting,
    nothing,
)
from xmlcrawl.parse.xsl.analysis.stylesheet import (
    SPACE,
    UNSEEN,
    Stylesheet,
    content,
    expanded,
    instruction,
    setting,
)
from xmlcrawl.parse.xsl.analysis.syntax import first_path, template_parts

_BRANCHES = ("if", "choose", "when", "otherwise")
_ATTRIBUTES = etree.XPath("@*", regexp=False)


class Reduction:
    """A stylesheet's templates as actions, each made when a page first needs it."""

    def __init__(self, sheet: Stylesheet, counted: bool) -> None:
        self._sheet, self._counted = sheet, counted
        self.table = cache(self._table)
        self.define = cache(self._definition)
        self._template = cache(self._reduce_template)

    def _table(self, mode: str, place: Place, below: float = float("inf")) -> Table:
        templates = self._sheet.modes.get(mode, []) + self._sheet.modes.get("#all", [])
        return Table(
            (template for template in templates if template.rank[0] < below),
            lambda element: self._template(element, place, mode),
            None if place.takes_text else _stray_text,
            self._counted,
        )

    def _reduce_template(self, template: Element, place: Place, mode: str) -> Step:
        body = [template] if template in self._sheet.modules else content(template)
        before, action, after = as_step(_Body(self, self._sheet, place, mode).parts(body))
        if not any(instruction(inner) in ("variable", "param") for inner in template.iter()):
            return before, action, after
        return before, lambda node, run, env: action(node, run, env.copy()), after

    def _definition(self, declaration: Element) -> Getter[Any]:
        return _Body(self, self._sheet, VALUE, "").definition(declaration)


def _stray_text(run: Run, text: str) -> None:
    if text.strip(SPACE):
        run.doubt("text where HTML takes only elements")
    run.out.append(text)


class _Body:
    """Instructions at one place in the output. `on_NAME` reduces xsl:NAME."""

    def __init__(self, reduction: Reduction, sheet: Stylesheet, place: Place, mode: str) -> None:
        self.reduction, self.sheet, self.place, self.mode = reduction, sheet, place, mode

    def at(self, place: Place) -> "_Body":
        return _Body(self.reduction, self.sheet, place, self.mode)

    def where(self, element: Element) -> str:
        return f"{self.sheet.file(element)}, line {element.sourceline}"

    def parts(self, items: Iterable[Element | str]) -> list[Part]:
        parts: list[Part] = []
        for item in items:
            if isinstance(item, str):
                parts += self.text(item)
            elif not (kind := instruction(item)):
                parts += self.literal(item)
            elif kind not in UNSEEN:
                parts += getattr(self, "on_" + kind.replace("-", "_"), self.within)(item)
        return parts

    def within(self, element: Element) -> list[Part]:
        if not self.sheet.modern or setting(element, "expand-text") not in ("yes", "true", "1"):
            return self.parts(content(element))
        parts: list[Part] = []
        for item in content(element):
            if not isinstance(item, str):
                parts += self.parts([item])
                continue
            for index, piece in enumerate(template_parts(item)):
                parts += [self.show(piece, element)] if index % 2 else self.text(piece)
        return parts

    def text(self, text: str) -> list[Part]:
        if self.place.takes_text or not text.strip(SPACE):
            return [text]
        return [doubting("text where HTML takes only elements"), text]

    # Values

    def string(self, source: str, element: Element) -> Getter[str]:
        get = expressions.string(source, self.sheet.scope(element))
        return _or_else(get, lambda node, run, env: UNKNOWN)

    def select(self, element: Element, otherwise: Getter[list[Node]]) -> Getter[list[Node]]:
        get = expressions.nodes(element.get("select", "."), self.sheet.scope(element))
        return _or_else(get, otherwise, lambda node, run, env: [])

    def test(self, element: Element) -> Getter[bool]:
        source = element.get("test") or element.get("match") or "true()"  # WD-xsl has `match`
        get = expressions.boolean(source, self.sheet.scope(element))
        guess = instruction(element) == "if"  # to show too much of the page, not too little
        return _or_else(get, lambda node, run, env: guess, lambda node, run, env: False)

    def value_template(self, value: str, element: Element) -> str | Getter[str]:
        pieces = template_parts(value)
        if len(pieces) == 1:
            return pieces[0]
        getters = [self.string(source, element) for source in pieces[1::2]]
        if pieces[::2] == ["", ""]:
            return getters[0]
        form = "%s".join(constant.replace("%", "%%") for constant in pieces[::2])
        return lambda node, run, env: form % tuple([get(node, run, env) for get in getters])

    def text_within(self, element: Element) -> str | Getter[str]:
        items = list(content(element))
        if (
            len(items) == 1
            and not isinstance(items[0], str)
            and instruction(items[0]) == "value-of"
        ):
            element = items[0]
        if not items or instruction(element) == "value-of":
            source = element.get("select", "." if items else "")
            return self.string(source, element) if source else ""
        before, action, after = as_step(self.at(VALUE).within(element))

        def capture(node: Node, run: Run, env: Env) -> str:
            start = len(run.out)
            action(node, run, env)
            return before + run.take(start) + after

        return before if action is nothing else capture

    def definition(self, element: Element) -> Getter[Any]:
        """The value of a variable or parameter. One that cannot be read fails where it is used."""
        name = (
            expanded(element, element.get("name", "")) if instruction(element) == "param" else None
        )
        get: Getter[Any]
        if (source := element.get("select")) is not None or next(content(element), None) is None:
            get = expressions.value(source or "''", self.sheet.scope(element))
        else:
            get = _fragment(as_action(*self.at(VALUE).within(element)))

        def define(node: Node, run: Run, env: Env) -> Any:
            try:
                return env[name] if name in env else get(node, run, env)
            except Unreadable as error:
                run.doubt(error)
                return error

        return define

    def passing(self, element: Element) -> Getter[Env]:
        given = [
            (expanded(child, child.get("name", "")), self.definition(child))
            for child in element
            if instruction(child) == "with-param"
        ]
        if not given:
            return lambda node, run, env: NO_ENV
        return lambda node, run, env: {name: get(node, run, env) for name, get in given}

    def show(self, source: str, element: Element) -> Action:
        get, place = expressions.string(source, self.sheet.scope(element)), self.place
        checked = place.takes_text

        def value_of(node: Node, run: Run, env: Env) -> None:
            try:
                text = get(node, run, env)
            except Unreadable as error:
                run.doubt(error)
                if not error.of_page or place.parent == "value":
                    text = UNKNOWN
                elif place.only_text:
                    text = self.string(first_path(source), element)(node, run, env)
                else:  # the context's text, once
                    first = run.memo.setdefault(("shown", node), error) is error
                    text = text_of(node) if first else UNKNOWN
            run.out.append(text) if checked else _stray_text(run, text)

        return value_of

    # Instructions

    def on_value_of(self, element: Element) -> list[Part]:
        if element.get("select") is None and next(content(element), None) is not None:
            return self.within(element)
        return [self.show(element.get("select", "."), element)]

    def on_variable(self, element: Element) -> list[Part]:
        define = self.definition(element)
        return [lambda node, run, env: env.__setitem__(element, define(node, run, env))]

    on_param = on_variable

    def on_comment(self, element: Element) -> list[Part]:
        shown = self.place.parent in ("title", "value")
        return [doubting(f"xsl:comment within text at {self.where(element)}")] if shown else []

    def on_if(self, element: Element) -> list[Part]:
        return self.on_choose([element])

    def on_choose(self, branches: Iterable[Element]) -> list[Part]:
        cases = [
            (self.test(b), as_action(*self.within(b)))
            for b in branches
            if instruction(b) in _BRANCHES
        ]

        def choose(node: Node, run: Run, env: Env) -> None:
            for test, action in cases:
                if test(node, run, env):
                    return action(node, run, env)
            return None

        return [choose]

    def on_for_each(self, element: Element) -> list[Part]:
        select, body = self.select(element, _itself), as_action(*self.within(element))
        return [lambda node, run, env: for_each(body, select(node, run, env), run, env)]

    on_for_each_group = on_iterate = on_for_each

    def on_apply_templates(self, element: Element) -> list[Part]:
        mode = expanded(element, element.get("mode", ""))
        table = self.reduction.table(self.mode if mode == "#current" else mode, self.place)
        if element.get("select") is None and not len(element):
            return [table.children]
        select: Getter[list[Node]] = lambda node, run, env: child_nodes(node, run)  # noqa: E731
        if element.get("select") is not None:
            select = self.select(element, select)
        passed, apply = self.passing(element), table.apply
        return [
            lambda node, run, env: for_each(
                apply, select(node, run, env), run, passed(node, run, env)
            )
        ]

    def on_apply_imports(self, element: Element) -> list[Part]:
        levels = (self.sheet.precedence.get(above, 0) for above in element.iterancestors())
        table = self.reduction.table(self.mode, self.place, max(levels, default=0))
        return [lambda node, run, env: table.apply(node, run, NO_ENV)]

    on_next_match = on_apply_imports

    def on_call_template(self, element: Element) -> list[Part]:
        if (called := self.sheet.named.get(expanded(element, element.get("name", "")))) is None:
            return []
        passed = self.passing(element)
        action = cache(lambda: as_action(*self.reduction._template(called, self.place, self.mode)))

        def call(node: Node, run: Run, env: Env) -> None:
            outer = run.memo.get(called)  # the guesses made before the call that is under way
            if outer is None or outer[0] is not node or outer[1] == run.guesses:  # else: no end
                given, run.memo[called] = passed(node, run, env), (node, run.guesses)
                action()(node, run, given)
                run.memo[called] = outer

        return [call]

    # Output

    def literal(self, element: Element) -> list[Part]:
        tag = str(element.tag).rpartition("}")[2].lower()
        attributes: output.Attributes = {}
        for key, value in element.items():
            name = key.replace("{http://www.w3.org/XML/1998/namespace}", "xml:").lower()
            if output.matters(tag, name):
                attributes.setdefault(name, self.value_template(value, element))
        return self.element(tag, attributes, element)

    def element(self, tag: str, attributes: output.Attributes, element: Element) -> list[Part]:
        more = any(output.matters(tag, name) or "{" in name for name in _attributes_set(element))
        return output.element(
            tag,
            attributes,
            more,
            lambda place: self.at(place).within(element),
            self.place,
            self.where(element),
        )

    def on_element(self, element: Element) -> list[Part]:
        name = self.value_template(element.get("name", ""), element)
        if isinstance(name, str):
            return self.element(name.rpartition(":")[2].lower(), {}, element)
        named = self.by_name(lambda place: self.at(place).within(element))
        return [lambda node, run, env: named(name(node, run, env))(node, run, env)]

    def by_name(self, body: Callable[[Place], list[Part]]) -> Callable[[str], Action]:
        """Actions for elements whose names come from the page."""
        known = cache(lambda tag: as_action(*output.element(tag, {}, True, body, self.place, "")))
        return lambda name: known(output.html_name(name))

    def on_attribute(self, element: Element) -> list[Part]:
        name = _getter(self.value_template(element.get("name", ""), element))
        get = _getter(self.text_within(element))

        def attribute(node: Node, run: Run, env: Env) -> None:
            run.attributes[name(node, run, env).lower()] = get(node, run, env)

        return [attribute] if self.place.keeps_attributes else []

    def on_copy(self, element: Element) -> list[Part]:
        return [self.copier(lambda place: self.at(place).within(element))]

    def copier(self, body: Callable[[Place], list[Part]]) -> Action:
        named, bare = self.by_name(body), cache(lambda: as_action(*body(self.place)))

        def copy(node: Node, run: Run, env: Env) -> None:
            if node is run.document:
                bare()(node, run, env)
            elif not isinstance(kind := kind_of(node), str):
                return
            elif isinstance(node, Element):
                named(kind)(node, run, env)
            elif kind[0] != "@":
                run.out.append(node)
            elif self.place.keeps_attributes:
                run.attributes[kind[1:].lower()] = node

        return copy

    def on_copy_of(self, element: Element) -> list[Part]:
        source = element.get("select", ".")
        get, show = expressions.value(source, self.sheet.scope(element)), self.show(source, element)

        def deeper(place: Place) -> list[Part]:
            return [lambda node, run, env: for_each(copier(place), _inside(node, run), run, env)]

        copier = cache(lambda place: self.at(place).copier(deeper))

        def copy_of(node: Node, run: Run, env: Env) -> None:
            try:
                found = get(node, run, env)
            except Unreadable:
                found = None
            if type(found) is list:
                return for_each(copier(self.place), found, run, env)
            if type(found) is Fragment:
                run.reading.links += found.links
            return show(node, run, env)

        return [copy_of]

    on_sequence = on_copy_of


def _getter(value: str | Getter[str]) -> Getter[str]:
    return (lambda node, run, env: value) if isinstance(value, str) else value


def _itself(node: Node, run: Run, env: Env) -> list[Node]:
    return [node]


def _inside(node: Node, run: Run) -> list[Node]:
    return (_ATTRIBUTES(node) if isinstance(node, Element) else []) + child_nodes(node, run)


def _or_else(get: Getter[T], instead: Getter[T], if_foreign: Getter[T] | None = None) -> Getter[T]:
    def guarded(node: Node, run: Run, env: Env) -> T:
        try:
            return get(node, run, env)
        except Unreadable as error:
            run.doubt(error)
            return (instead if error.of_page else if_foreign or instead)(node, run, env)

    return guarded


def _fragment(action: Action) -> Getter[Fragment]:
    def capture(node: Node, run: Run, env: Env) -> Fragment:
        start, links = len(run.out), run.reading.links
        first_link = len(links)
        action(node, run, env)
        fragment = Fragment(run.take(start))
        fragment.links, links[first_link:] = links[first_link:], []
        return fragment

    return capture


def _attributes_set(element: Element) -> Iterable[str]:
    """The names of the attributes that an output element's instructions may give it."""
    for child in element:
        if instruction(child) == "attribute":
            yield child.get("name", "").lower()
        elif instruction(child) in _BRANCHES:
            yield from _attributes_set(child)
