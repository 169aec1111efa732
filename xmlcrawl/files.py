"""Files that users write, and the data folders that ship with the package."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import webencodings

from xmlcrawl.errors import ConfigError

MAX_TOML_BYTES = 4_000_000


def shipped(name: str) -> Path:
    """A data folder such as `xsl_rules`: inside an installed wheel, or at a checkout's top."""
    package = Path(__file__).parent
    return (package / "data" if (package / "data").is_dir() else package.parent) / name


def read_text(path: Path) -> str:
    """A user's file: UTF-8, or UTF-16 with a byte order mark, with any line endings."""
    try:
        text: str = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        raise ConfigError(f"{path}: not UTF-8 text; save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def rule_files(path: Path) -> list[Path]:
    """The file itself, or a folder's."""
    if not path.is_dir():
        return [path]
    found = [f for f in sorted(path.iterdir()) if f.suffix.lower() == ".toml" and f.name[0] != "."]
    if not found:
        raise ConfigError(f"{path}: no rule file here; their names end in .toml")
    return found


def rule_bytes(paths: Sequence[Path]) -> list[tuple[str, bytes]]:
    """Each rule file's name and content."""
    try:
        return [(file.name, file.read_bytes()) for path in paths for file in rule_files(path)]
    except OSError as error:
        raise ConfigError(f"cannot read {error.filename}: {error.strerror}") from error


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    if len(text) > MAX_TOML_BYTES:
        raise ConfigError(f"{path}: over the limit of {MAX_TOML_BYTES:,} characters")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from error
    except RecursionError as error:
        raise ConfigError(f"{path}: tables or arrays are nested too deeply") from error
