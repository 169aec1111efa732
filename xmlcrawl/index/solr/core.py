"""One Solr core or collection."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import pysolr

from xmlcrawl.errors import SearchError
from xmlcrawl.index.solr.address import parse_address
from xmlcrawl.index.solr.nutch import NutchSchema
from xmlcrawl.index.solr.session import ANSWER_SECONDS, Refused, Session

MAX_TERM_BYTES = 32_766  # Lucene's: no longer id was ever taken

_NEWEST_FIELD = "subcollection"  # a core that has it has all of solr_conf/managed-schema.xml
_IDS_ASKED = 50  # so that the longest URLs fit Solr's 2 MB form


class Outdated(SearchError):
    """The core is xmlcrawl's, and lacks fields that this release needs."""


class Server(NamedTuple):
    cloud: bool
    home: Path  # on its own machine


class Core:
    """`url`, `base` and every message are free of the credentials."""

    def __init__(self, address: str) -> None:
        self.url, self.local, login = parse_address(address)
        self.base, _, self.name = self.url.rpartition("/")
        self._session = Session(self.url, self.local)
        self._session.auth = login  # type: ignore[assignment]
        self.solr = pysolr.Solr(self.url, session=self._session)

    def require_ready(self) -> NutchSchema | None:
        """None if the core is xmlcrawl's. That is asked by a query, which any reader may send."""
        if self._is_ours_with(_NEWEST_FIELD):
            return None
        if self._is_ours_with("terms_all"):
            raise Outdated(
                f"the core at {self.url} was made by an earlier release: "
                f"bring it up to date with xmlcrawl solr init {self.url}"
            )
        if (schema := NutchSchema(self.schema())).is_nutch():
            return schema
        raise SearchError(
            f"the core at {self.url} has a schema that is not xmlcrawl's or Nutch's: "
            f"make a new one with xmlcrawl solr init {self.base}/NAME"
        )

    def _is_ours_with(self, field: str) -> bool:
        """A catch-all field would pass for any name, but not for a number in a range facet."""
        numeric = {"facet.range": "change", "facet.range.gap": 1}
        numeric |= {"facet.range.start": 0, "facet.range.end": 1}
        try:
            self.select(f"{field}:xmlcrawl", rows=0, facet="true", **numeric)
        except Refused:
            return False
        return True

    def server(self) -> Server:
        system = self.admin("info/system")
        return Server(system.get("mode") == "solrcloud", Path(system.get("solr_home", "")))

    def config(self) -> dict[str, Any]:
        config: dict[str, Any] = self._session.get(f"{self.url}/config").json()["config"]
        return config

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = self._session.get(f"{self.url}/schema").json()["schema"]
        return schema

    def edit(self, what: str, commands: Mapping[str, Any]) -> None:
        """Change the "schema" or the "config". Solr answers once every replica has the change."""
        wait = {"updateTimeoutSecs": ANSWER_SECONDS}
        self._session.post(f"{self.url}/{what}", params=wait, json=commands)

    def select(self, query: str, **parameters: Any) -> dict[str, Any]:
        """The answer to a query in Lucene's syntax, whatever the handler's defaults."""
        fixed = {"defType": "lucene", "q.op": "OR", "expandMacros": "false"}
        answer: dict[str, Any] = self.solr.search(query, **fixed, **parameters).raw_response
        return answer

    def stored(self, field: str, ids: list[str]) -> dict[str, str]:
        """A field's text in those of these documents that have it, committed or not."""
        ids = [id for id in ids if len(id.encode()) <= MAX_TERM_BYTES]
        values: dict[str, str] = {}
        for start in range(0, len(ids), _IDS_ASKED):
            some = ids[start : start + _IDS_ASKED]
            asked = {"id": some, "fl": f"id,{field}", "expandMacros": "false"}
            answer = self._session.post(f"{self.url}/get", data=asked).json()
            found = answer["response"]["docs"] if "response" in answer else [answer["doc"]]
            values |= {each["id"]: str(each[field]) for each in found if each and field in each}
        return values

    def add(self, documents: list[dict[str, Any]]) -> None:
        """Without their empty fields."""
        filled = [{name: it for name, it in each.items() if it != ""} for each in documents]
        self._update(filled)

    def delete(self, ids: list[str]) -> None:
        """pysolr would send XML, which cannot hold every id."""
        if ids:
            self._update({"delete": ids})

    def _update(self, body: object) -> None:
        headers = {"Content-Type": "application/json"}
        self._session.post(f"{self.url}/update", data=msgspec.json.encode(body), headers=headers)

    def admin(self, path: str, parameters: Mapping[str, Any] = {}, body: bytes = b"") -> Any:
        return self._session.request(
            "POST" if body else "GET",
            f"{self.base}/admin/{path}",
            params=parameters,
            data=body,
            headers={"Content-Type": "application/octet-stream"} if body else {},
        ).json()

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def quoted(text: str) -> str:
    """A phrase, or a string field's whole value, in Lucene's syntax."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
