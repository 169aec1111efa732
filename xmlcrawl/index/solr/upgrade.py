"""Bring an earlier release's core up to date with solr_conf/, by the Schema and Config APIs.

It adds what the core lacks. So documents, other writers and an operator's edits all stay.
"""

import contextlib
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from xmlcrawl.errors import SearchError
from xmlcrawl.files import shipped
from xmlcrawl.index.solr.core import Core
from xmlcrawl.index.solr.session import Forbidden, Missing

_ANALYZERS = {"index": "indexAnalyzer", "query": "queryAnalyzer", "multiterm": "multiTermAnalyzer"}


def upgrade(core: Core) -> None:
    """The schema comes last, since its fields tell that a core is up to date."""
    try:
        if commands := _config_commands(_shipped("solrconfig.xml"), core.config()):
            core.edit("config", commands)
        core.edit("schema", _schema_commands(_shipped("managed-schema.xml"), core.schema()))
    except SearchError as error:  # either may have been made read-only
        raise SearchError(
            f"cannot upgrade {core.name} from here ({error}). Run xmlcrawl solr conf "
            "xmlcrawl-conf, put its files in the place of the core's, and reload the core"
        ) from error
    _reload_replicas(core)
    core.require_ready()


def _reload_replicas(core: Core) -> None:
    """A replica's facets use its old schema until it has reloaded, which it does unasked, later."""
    with contextlib.suppress(Forbidden, Missing):  # this user may not reach the admin API
        if core.server().cloud:
            core.admin(
                "collections", {"action": "RELOAD", "name": core.name, "followAliases": "true"}
            )


def _shipped(name: str) -> Element:
    return ElementTree.fromstring((shipped("solr_conf") / name).read_bytes())


def _config_commands(config: Element, held: dict[str, Any]) -> dict[str, Any]:
    commands = {}
    for tag in ("updateProcessor", "initParams"):
        plugins = held.get(tag, [])  # a list, or a table by name
        names = {it.get("name") for it in plugins} if isinstance(plugins, list) else plugins
        if lacking := [it for it in config.iter(tag) if it.get("name") not in names]:
            commands[f"add-{tag.lower()}"] = [it.attrib | _arguments(it) for it in lacking]
    return commands


def _arguments(element: Element) -> dict[str, Any]:
    def value(child: Element) -> object:
        if child.tag == "lst":
            return _arguments(child)
        return child.text == "true" if child.tag == "bool" else child.text

    return {child.attrib["name"]: value(child) for child in element}


def _schema_commands(schema: Element, held: dict[str, Any]) -> dict[str, Any]:
    def lacking(tag: str, *keys: str) -> list[Element]:
        known = {tuple(map(each.get, keys)) for each in held[f"{tag}s"]}
        return [each for each in schema.iter(tag) if tuple(map(each.get, keys)) not in known]

    commands = {
        "add-field-type": [*map(_field_type, lacking("fieldType", "name"))],
        "add-field": [each.attrib for each in lacking("field", "name")],
        "add-dynamic-field": [each.attrib for each in lacking("dynamicField", "name")],
        "add-copy-field": [each.attrib for each in lacking("copyField", "source", "dest")],
    }
    # These two changes suit the terms that the core holds. An edited definition is left alone.
    if {"name": "type", "type": "string"} in held["fields"]:
        commands["replace-field"] = [it.attrib for it in schema.iterfind("field[@name='type']")]
    for text in map(_field_type, schema.iterfind("fieldType[@name='text']")):
        if any(_is_unedited(each, text) for each in held["fieldTypes"]):
            commands["replace-field-type"] = [text]
    return {command: items for command, items in commands.items() if items}


def _is_unedited(held: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """The first release analysed a query with the filters that it indexed with."""

    def filters(type: dict[str, Any], analyzer: str) -> list[str]:
        return [each.get("name") for each in type.get(analyzer, {}).get("filters", ())]

    return bool(
        held["name"] == wanted["name"]
        and held.get("indexAnalyzer") == wanted["indexAnalyzer"]
        and filters(held, "queryAnalyzer") == filters(wanted, "indexAnalyzer")
    )


def _field_type(element: Element) -> dict[str, Any]:
    type: dict[str, Any] = dict(element.attrib)
    for analyzer in element:
        parts = {
            f"{tag}s": [it.attrib for it in analyzer.iter(tag)] for tag in ("charFilter", "filter")
        }
        type[_ANALYZERS.get(analyzer.get("type", ""), "analyzer")] = {
            "tokenizer": next(analyzer.iter("tokenizer")).attrib,
            **{name: each for name, each in parts.items() if each},
        }
    return type
