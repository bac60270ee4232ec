"""Tells from what a file holds that it keeps a secret, as against writing about one.

Only data and configuration are searched for a password or a token: a manual may show either. The
rules are our own because scanners, such as detect-secrets and Betterleaks, are made for source
code, and miss a column of passwords.
"""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from citescout.documents.formats.kinds import Kind, kind_of

_SHEETS = (".xlsx", ".xlsm", ".xltx", ".xls", ".ods")
_XML = (".xml", ".config", ".plist")
_OPENING = 2000
"""Characters, at either end, that show whether a file of no known kind is prose."""
_ROWS, _HEADERS = 20, 200
"""How many rows under a header are looked at, and how many lines are tried as one."""

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.{0,200}?[A-Za-z\d+/]{60}", re.DOTALL
)
_ISSUED = [  # one pattern for each, since a search is fast only for a literal beginning
    re.compile(rf"{prefix}(?<![\w/+-]{prefix}){rest}")
    for prefix, rest in {
        "gh": r"[pousr]_[A-Za-z\d]{36}",
        "github_pat_": r"\w{60}",
        "glpat-": r"[\w-]{20}",
        "sk-": r"(?:ant|proj|svcacct)-[\w-]{40}",
        "sk_live_": r"[A-Za-z\d]{20}",
        "xox": r"[abpr]-\d[A-Za-z\d-]{20}",
        "AIza": r"[\w-]{35}",
    }.items()
]

# The rest are matched against lower-case text.
_PASSWORDS = (
    *("password", "passwd", "passphrase", "passwort", "contraseña", "mot de passe", "senha"),
    *("wachtwoord", "пароль", "密码", "パスワード"),
)
_WORDS = (*_PASSWORDS, "pass", "pwd", "secret", "token", "key", "auth")
_NAME = re.compile(
    rf"""(?: {"|".join(map(re.escape, _PASSWORDS))} | secret | token | pwd
           | (?<![a-z])(?:pass|auth)
           | (?:api|access|secret|private|client|account|signing|encryption|master)[ _.-]?key
         )(?:[_-](?:data|base))?$""",
    re.VERBOSE,
)
_FIELD = re.compile(
    r"""(?: ^[ \t]*(?:-[ ]+|export[ ]+)?(?:name:[ ]*)?["']?     # YAML, TOML, INI, a shell's
          | [{,][ \t]*(?:"name":[ ]*)?["']?                      # JSON
          | ;                                                    # a connection string
          | < | <[\w:]+[ ] | "[ ] | (?:id|key|name)=" | <key>    # XML
        )([\w .-]{1,60})\Z""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"""(?: ["']?[ \t]*[:=] | "?>
          | ["']?,?\s{1,40}"?value"?[:=] | </key>\s{0,40}<(?:value|string)[^>]{0,40}>  # as a pair
        )[ \t]*
        (?: "([^"\n]{1,4000})" | '([^'\n]{1,4000})' | <!\[cdata\[(.{1,4000}?)\]\]>
          | ([^\s"'<;]{1,4000}?)(?=[ \t]{0,40}(?:[\n;"}]|</|,[\s"]|[ ]\#|\Z)) )""",
    re.VERBOSE,
)
_CELL_END = re.compile(r"""["*]{0,2} ?(?:[,;\t|\n]|\Z)""")
_LOGIN = re.compile(r"://[^\s:/@]{1,100}:([^\s/@]{1,200})@")
_REFERENCE = re.compile(
    r"""\s | \$[{(] | \{\{ | %\( | :// | \*\*\* | ^(?:arn|vault|env|file|ref): | ^enc[\[(]
      | ^(?:\$\w+ | [<\[{%@].*[>\]}%@] | [.~]*(?:/[a-z_.-][\w.-]{0,19})+ | [~^<>=v]*\d+\.\d.*)$""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"example|sample|your|change[_-]?(?:me|it)|replace|redacted|placeholder|xxxx|\.\.\."
    r"|^(?:true|false|null|none|string|required|optional|enabled|disabled|hidden)$"
)
_STORE = re.compile(r"secret|credential|passw|token|access.?key|api.?key|login")
_EXAMPLE = re.compile(r"(?<![a-z])(?:example|sample|template|dist)s?(?![a-z])")
_SCHEMA = re.compile(r"""(?:^|[{,])\s{0,9}["']?(?:openapi|swagger|asyncapi)["']? ?:""", re.M)
_SECRET_OBJECT = re.compile(r"\nkind: secret\s")
_OBJECT_DATA = re.compile(r"\n(?:string)?data:\s+[\w.-]+: +[\"']?([^\s\"']+)")
_USER = re.compile(r"user|login|e-?mail|account")
_PROSE = re.compile(r"\s*[^\W\d_]+,?(?: [^\W\d_]+,?){2}\b|[^:=]*[\u3040-\u9fff]{8}")


def secret_in(path: str, text: str) -> str | None:
    """What kind of secret the file's text holds, if it does."""
    kind, name = kind_of(path), path.rpartition("/")[2].lower()
    is_table = kind is Kind.ROWS or name.endswith(_SHEETS)
    is_data = is_table or kind in (Kind.TABLES, Kind.KEYS) or name.endswith(_XML)
    is_manual = not is_data and kind not in (Kind.CODE, Kind.TEXT)
    if _PRIVATE_KEY.match(text) if is_manual else _PRIVATE_KEY.search(text):
        return "a private key"
    ends = text[:_OPENING], text[-_OPENING:]
    if not is_data and (kind is not Kind.TEXT or any(map(_is_prose, ends))):
        return None
    if _EXAMPLE.search(name) or _SCHEMA.search(text, 0, _OPENING):
        return None
    issued = (found[0].lower() for pattern in _ISSUED for found in pattern.finditer(text))
    if not all(map(_PLACEHOLDER.search, issued)):
        return "a service's token"
    text, is_store = text.lower().replace("\r", "\n"), bool(_STORE.search(name))
    headed = text if name.endswith(_SHEETS) else text[: 2 * _OPENING]  # each sheet has a header
    if (is_table or kind is Kind.TEXT) and _has_column(headed, is_store=is_store):
        return "a column of passwords or keys"
    if any(_is_secret(field, value, is_expected=is_store) for field, value in _fields(text)):
        return "a password or a key"
    is_list = is_store and name.endswith((".txt", "passwords", "secrets", "token"))
    if is_list and any(map(_is_made_up, text[:_OPENING].split())):
        return "a list of passwords or keys"
    return None


def _is_prose(text: str) -> bool:
    """Whether a good share of its lines open with plain words, which no setting or row does."""
    lines = [line for line in text.splitlines() if line.strip()[:1] not in "#;"]
    sentences = [line for line in lines if _PROSE.match(line) and not _is_header(line)]
    return 5 * len(sentences) >= len(lines)


def _is_header(line: str) -> bool:
    return bool(re.search(r"[^\W\d],[^\W\d]|\w\t\w", line))


def _names(text: str) -> Iterator[int]:
    """Where each name for a secret ends."""
    for word in _WORDS:
        for found in re.finditer(rf"{word}(?:[_-](?:data|base))?(?![^\W_])", text):
            if _NAME.search(text, max(0, found.start() - 12), found.end()):
                yield found.end()


def _fields(text: str) -> Iterator[tuple[str, str]]:
    """Each value that is given to such a name, in the notations of configuration files."""
    for end in _names(text):
        if value := _VALUE.match(text, end):
            line = text[max(0, end - 200) : end].rpartition("\n")[2]
            if not line.lstrip().startswith(("#", ";", "//")) and (name := _FIELD.search(line)):
                yield name[1], value[value.lastindex or 0]
    yield from (("password", login[1]) for login in _LOGIN.finditer(text))
    if _SECRET_OBJECT.search(f"\n{text[:_OPENING]}"):  # Kubernetes', whose fields have any name
        yield from (("password", data[1]) for data in _OBJECT_DATA.finditer(text))


def _has_column(text: str, *, is_store: bool) -> bool:
    ends = (end for end in _names(text) if _CELL_END.match(text, end))
    for start in {text.rfind("\n", 0, end) + 1 for end in islice(ends, _HEADERS)}:
        above = text[text.rfind("\n", 0, max(0, start - 1)) + 1 : start]
        lines = text[start : start + _ROWS * _OPENING].split("\n")[: _ROWS + 1]
        delimiter = "|" if lines[0].startswith("|") else max(",;\t|", key=lines[0].count)
        header, *rows = (_cells(line, delimiter) for line in lines)
        opens_table = max(1, sum(map(bool, _cells(above, delimiter)))) < len(header)
        is_expected = is_store or any(map(_USER.search, header))
        for n, name in enumerate(header):
            if len(name.split()) > 3 or name.endswith(" pass") or not _NAME.search(name):
                continue
            below = [row[n] for row in rows if any(row[n : n + 1])] if opens_table else []
            beside = header[1:] if (n, len(header)) == (0, 2) else []  # a name and its value
            for cells in (below, beside):
                secrets = [c for c in cells if _is_secret(name, c, is_expected=is_expected)]
                if secrets and 2 * len(secrets) >= len(cells):
                    return True
    return False


def _cells(line: str, delimiter: str) -> list[str]:
    """A rule under a header has only empty ones."""
    row = next(csv.reader([line[: _ROWS * _OPENING].strip("|\n")], delimiter=delimiter))
    return [cell.strip(" *") if cell.strip(" :-") else "" for cell in row]


def _is_secret(name: str, value: str, *, is_expected: bool) -> bool:
    """Where a secret `is_expected`, as in `secrets.yaml`, even a plain word is taken for one."""
    is_password = name.endswith((*_PASSWORDS, "pwd"))
    if is_password and any(len(part) > 16 and _is_made_up(part) for part in value.split()[:-1]):
        return True  # a generated one, with a space among its symbols
    if len(value) < 6 or _REFERENCE.search(value):
        return False
    if is_expected and _is_made_up(value):
        return True
    if _PLACEHOLDER.search(value) or _NAME.search(value):
        return False
    is_word = value.isascii() and value.isalpha()
    if is_password:
        is_typed = value.isdigit() or (is_word and len(value) >= 14) or "@" in value
        return is_typed or _is_made_up(value) or (is_expected and value.isascii())
    return len(value) >= 8 and (_is_made_up(value) or (is_expected and is_word))


def _is_made_up(value: str) -> bool:
    """Letters with digits or symbols, as no word has."""
    is_mixed = re.search("[a-z]", value) and re.search(r"[\d!#%&*+=^]", value)
    return len(value) >= 6 and bool(is_mixed) and not _REFERENCE.search(value)
