"""The settings at the top of a page, and the title and other names that they give it."""

import re

_FRONT_MATTER = re.compile(
    r"""\n*+(?:
        ---[ \t]*(?=\n(?:(?:\#[^\n]*)?\n)*+["']?[\w$-][\w "'.-]*:)   # a key, or it is only a rule
        (?P<yaml>.*?)\n(?:---|\.\.\.)
      | \+\+\+[ \t]*(?P<toml>\n.*?)\n\+\+\+
    )[ \t]*(?:\n|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_TITLE = re.compile(r"\n[Tt]itle[ ]*[:=][ \t]*(?:[>|][-+]?\s+)?([^\n]*)")
_ALIASES = re.compile(
    r"\nalias(?:es)?[ ]*[:=][ \t]*(?:\[(?P<inline>[^\]]*)\]|(?P<items>(?:\n[ \t]*-[ ][^\n]*)+)"
    r"|(?P<plain>[^\n]+))"
)
_NAME = re.compile(r""""([^"]*)"|'([^']*)'|([^,\s][^,\n]*)""")
_MOST_ALIASES = 5


def front_matter(text: str) -> tuple[str, str, int]:
    """The aliases and the title, the settings, and where they end; 0 if there are none."""
    found = _FRONT_MATTER.match(text)
    if found is None:
        return "", "", 0
    settings = found["yaml"] or found["toml"]
    title = given[1].strip().strip("\"'") if (given := _TITLE.search(settings)) else ""
    aliases = ", ".join(_aliases(settings))
    return f"({aliases}) {title}" if aliases else title, settings.strip("\n"), found.end()


def _aliases(settings: str) -> list[str]:
    """As Obsidian writes them. Hugo's aliases are old addresses, and no names."""
    if (found := _ALIASES.search(settings)) is None:
        return []
    listed = re.sub(r"\n[ \t]*- ", "\n", found["inline"] or found["items"] or found["plain"] or "")
    names = ("".join(groups).strip() for groups in _NAME.findall(listed))
    return [name for name in names if name and "/" not in name][:_MOST_ALIASES]
