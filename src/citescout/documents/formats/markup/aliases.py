"""The other names that front matter gives a note, as Obsidian writes them."""

import re

_ALIASES = re.compile(
    r"\nalias(?:es)?[ ]*[:=][ \t]*(?:\[(?P<inline>[^\]]*)\]|(?P<items>(?:\n[ \t]*-[ ][^\n]*)+)"
    r"|(?P<plain>[^\n]+))"
)
_NAME = re.compile(r""""([^"]*)"|'([^']*)'|([^,\s][^,\n]*)""")
_MOST = 5


def aliases_in(front_matter: str) -> list[str]:
    """Hugo's aliases are old addresses, and no names."""
    if (found := _ALIASES.search(front_matter)) is None:
        return []
    listed = re.sub(r"\n[ \t]*- ", "\n", found["inline"] or found["items"] or found["plain"] or "")
    names = ("".join(groups).strip() for groups in _NAME.findall(listed))
    return [name for name in names if name and "/" not in name][:_MOST]
