"""One typed settings tree, read from TOML; flags override it."""

from xmlcrawl.config.load import convert, describe, load_settings, setting
from xmlcrawl.config.settings import (
    Category,
    FetchSettings,
    Field,
    IndexSettings,
    Login,
    ParseSettings,
    RevisitSettings,
    ScopeSettings,
    Settings,
)

__all__ = [
    "Category",
    "FetchSettings",
    "Field",
    "IndexSettings",
    "Login",
    "ParseSettings",
    "RevisitSettings",
    "ScopeSettings",
    "Settings",
    "convert",
    "describe",
    "load_settings",
    "setting",
]
