"""Make a core or a collection from the configset in solr_conf/, or bring one up to date."""

import io
import shutil
import zipfile
from pathlib import Path
from typing import Literal

from xmlcrawl.errors import ConfigError, SearchError
from xmlcrawl.files import shipped
from xmlcrawl.index.analysis import simplify
from xmlcrawl.index.solr.core import Core, Outdated
from xmlcrawl.index.solr.session import Missing
from xmlcrawl.index.solr.upgrade import upgrade

_HAN_OF_THE_BASIC_PLANE = (range(0x3400, 0xA000), range(0xF900, 0xFB00))


def init(
    core: Core, shards: int = 1, replicas: int = 1
) -> Literal["made", "upgraded", "ready", "nutch"]:
    """A core that is not xmlcrawl's is never changed."""
    try:
        nutch = core.require_ready()
    except Missing:
        pass
    except Outdated:
        upgrade(core)
        return "upgraded"
    else:
        return "nutch" if nutch else "ready"
    try:
        server = core.server()
    except Missing as error:
        raise SearchError(
            f"no Solr answers at {core.base}: the URL is usually http://HOST:8983/solr/{core.name}"
        ) from error
    configset = f"xmlcrawl-{core.name}"  # its own, so that edits to it touch no other core
    if server.cloud:
        _create_collection(core, configset, shards, replicas)
    elif (shards, replicas) != (1, 1):
        raise ConfigError(f"{core.base} is not in cloud mode: leave out --shards and --replicas")
    else:
        _create_core(core, configset, server.home)
    core.require_ready()
    return "made"


def write_configset(folder: Path) -> None:
    """In a conf/ inside `folder`, where both Solr and `bin/solr create` look for it."""
    (folder / "conf").mkdir(parents=True, exist_ok=True)
    for name, content in _configset().items():
        (folder / "conf" / name).write_bytes(content)


def _configset() -> dict[str, bytes]:
    files = {path.name: path.read_bytes() for path in shipped("solr_conf").iterdir()}
    characters = (chr(code) for block in _HAN_OF_THE_BASIC_PLANE for code in block)
    pairs = ((char, simplify(char)) for char in characters)
    rules = (f'"{char}" => "{plain}"\n' for char, plain in pairs if plain != char)
    files["fold.txt"] += b"\n# Chinese\n" + "".join(rules).encode()
    return files


def _create_collection(core: Core, configset: str, shards: int, replicas: int) -> None:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in _configset().items():
            bundle.writestr(name, content)
    upload = {"action": "UPLOAD", "name": configset, "overwrite": "true"}
    try:
        core.admin("configs", upload, archive.getvalue())
    except SearchError as error:  # an administrator may have turned uploads off
        raise _manual_setup(core, str(error), f" --shards {shards} -rf {replicas}") from error
    shape = {"numShards": shards, "replicationFactor": replicas, "waitForFinalState": "true"}
    create = {"action": "CREATE", "name": core.name, "collection.configName": configset}
    core.admin("collections", create | shape)


def _create_core(core: Core, configset: str, home: Path) -> None:
    """Outside cloud mode Solr takes no uploads: the files must be put in its home folder."""
    if not (core.local and home.is_absolute() and home.is_dir()):
        raise _manual_setup(core, "Solr is not in cloud mode, and its home is not on this machine")
    folder = home / "configsets" / configset
    fresh = not folder.exists()
    try:
        write_configset(folder)
        core.admin("cores", {"action": "CREATE", "name": core.name, "configSet": configset})
    except (OSError, SearchError) as error:
        if fresh:
            shutil.rmtree(folder, ignore_errors=True)
        raise _manual_setup(core, str(error)) from error


def _manual_setup(core: Core, reason: str, options: str = "") -> SearchError:
    return SearchError(
        f"cannot make {core.name} from here ({reason}). Run xmlcrawl solr conf xmlcrawl-conf, "
        "copy that folder to Solr's machine, and there run "
        f"bin/solr create -c {core.name} -d /FULL/PATH/TO/xmlcrawl-conf{options}"
    )
