"""Tells from what a file holds that it keeps a secret, as against writing about one.

A field is judged by three things: what its name promises, what its value looks like, and whether
its record is someone's login. The less the name promises, the more the other two must show.

Only data and configuration are searched for a password or a token: a manual may show either. The
rules are our own because scanners, such as detect-secrets and Betterleaks, are made for source
code, and miss a column of passwords.
"""

import re
from collections.abc import Iterator
from enum import IntEnum, auto

from citescout.documents.fields import Field, columns_at, fields_at
from citescout.documents.formats.kinds import Kind, kind_of

_SHEETS = (".xlsx", ".xlsm", ".xltx", ".xls", ".ods")
_XML = (".xml", ".config", ".plist")
_OPENING = 2000
"""Characters, at either end, that show whether a file of no known kind is prose."""
_SHORTEST = 6
"""A shorter value is taken for a setting, such as `true` or `none`."""
_CAPTION = 500
"""A document with no more characters than this beside a private key is there to keep the key."""

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.{0,200}?[A-Za-z\d+/]{60}", re.DOTALL
)
_WHOLE_PEM = re.compile(r"-----BEGIN [A-Z ]+-----(?:(?!-----|\.\.\.|…).)*+-----END [A-Z ]+", re.S)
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
_LOGIN_FILE = re.compile(
    r"""(?:[ \t]*(?:\#.*)?\n)*+ [ \t]*
        (?: (?:machine\s+\S+|default(?=\s+login))
            (?:\s+(?:login|account|port)\s+\S+)* \s+password\s+(\S+)
          | (?=[\d-]*[A-Za-z.*/])[\w.*/-]+
            : (?:\d{4,5}|\*) : [\w*-]+ : [A-Za-z_*][\w.@-]* : (\S+) )""",
    re.VERBOSE,
)
"""The opening of a netrc or a pgpass file."""
_URL_PASSWORD = re.compile(r"://[^\s:/@]{1,100}:([^\s/@]{1,200})@")
_SECRET_OBJECT = re.compile(r"(?m)^kind: Secret\s")
_OBJECT_DATA = re.compile(r"\n(?:stringD|d)ata:\s+[\w.-]+: +[\"']?([^\s\"']{1,200})")

_PASSWORDS = (
    *("password", "passwd", "pwd", "passphrase", "passwort", "kennwort", "contraseña"),
    *("mot de passe", "senha", "wachtwoord", "пароль", "密码", "パスワード"),
)
_WORDS = (*_PASSWORDS, "pass", "secret", "token", "key", "auth")
_TAIL = r"(?:[_-](?:data|base)|\d)?"
_NAME = re.compile(
    rf"""(?: (?P<password> {"|".join(map(re.escape, _PASSWORDS))} | [_.]pass )
           | (?P<credential> (?:api|access|secret|private|client|account|signing|encryption|master)
                             [ _.-]?key | (?:client|jwt|app|api|session|shared)[ _.-]?secret )
           | (?P<ambiguous> secret | token )
           | (?P<public> (?:pub|public|publishable|site|host|gpg|cache|idempotency)[ _.-]?key )
           | (?P<common> key | (?<![a-z])(?:auth|pass) )
         ){_TAIL}$""",
    re.VERBOSE | re.IGNORECASE,
)
_USER = r"user(?:[ _]?name)?|login|e-?mail|account"
_ACCOUNT = re.compile(rf"""(?:{_USER})["']?[ ]?[:=>][ ]*["']?(\w[^"'<,;\n]*)""", re.IGNORECASE)
_SITE = re.compile(r"""\b(?:uris?|url|totp)["']? ?[:=] *["']?(?:null|\[|\w+://)""")

_NO_VALUE = re.compile(
    r"""\$\{\??\w.*\} | \$\([A-Z_]+\) | \{\{[ .$\w-]{3} | %\([a-z_]+\)s | ://       # a reference
      | ^(?:'?\$\w+'? | 0+ | \$\(.*\) | [<\[{].*[>\]}] | %[\w.]+% | @[\w.]+@)$
      | ^(?:[a-z_.]{3,}[(\[][\w"' .,/-]*[)\]] | ![a-zA-Z]+[ ].*)$               # a call or a tag
      | ^(?:arn|vault|env|file|ref|workspace|npm|link): | ^ENC[\[(] | ^\$ANSIBLE_VAULT
      | ^[.~]*(?:/[a-z_.-][\w.-]{0,29})+$                                       # a path
      | ^[~^<>=v ]*\d+(?:\.[\dx*]+)+(?:[-+, ][-+,<>=|^ .a-z\d]*|(?:a|b|rc)\d+)?$  # a version
      | \$[A-Z]{2,}_[A-Z]{2} | <[a-z_-]{3,}>                                    # a placeholder
      | (?i: example|sample|your|change[_-]?(?:me|it)|replace|redacted|placeholder|xxxx
           | \.\.\. | \*\*\*
           | ^(?:false|string|required|optional|enabled|disabled|hidden)$ )""",
    re.VERBOSE,
)
_IDENTIFIER = re.compile(r"(?:[a-z]*+(?:[A-Z][a-z]{2,}+)*+\d{0,4}+[a-z]{0,3}+(?:[-_./:@]|$))++")
_ENCODED = re.compile(r"[A-Za-z\d+/]{10,}==?|(?=.*\d)(?:[a-z\d]{24,}|[A-Z\d]{24,})")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")

_STORE = re.compile(
    r"secrets|credential|passwords|logins|(?:access|api).?key|(?:secret|password|token)(?:\.|$)"
)
_EXAMPLE = re.compile(r"(?<![a-z])(?:example|sample|template|dist)s?(?:\.\w+)?$")
_SCHEMA = re.compile(r"""(?:^|[{,])\s{0,9}["']?(?:openapi|swagger|asyncapi)["']? ?:""", re.M)
_PROSE = re.compile(r"\s*[^\W\d_]+,?(?: [^\W\d_]+,?){2}\b|[^:=]*[\u3040-\u9fff]{8}")


class _Look(IntEnum):
    """From the least like a secret to the most."""

    NOTHING = auto()
    """A reference, a placeholder, a path or a version."""
    TEXT = auto()
    """For a person to read: `Kennwort`, `Too short`."""
    WORDS = auto()
    """`swordfish`, `db-login`."""
    IDENTIFIER = auto()
    """Words with a number, joined as in a name: `oauth2-pkce`."""
    MADE_UP = auto()
    """`hunter22`, `Xk9!mm`."""
    GENERATED = auto()


def secret_in(path: str, text: str) -> str | None:
    """What kind of secret the file's text holds, if it does."""
    kind, name = kind_of(path), path.rpartition("/")[2].lower()
    is_table = kind is Kind.ROWS or name.endswith(_SHEETS)
    is_data = is_table or kind in (Kind.TABLES, Kind.KEYS, Kind.DATA) or name.endswith(_XML)
    if _keeps_key(text, is_manual=not is_data and kind not in (Kind.CODE, Kind.TEXT)):
        return "a private key"
    opening = text[:_OPENING].replace("\r", "\n")
    is_example = not is_table and (_EXAMPLE.search(name) or _SCHEMA.search(opening))
    login = not is_example and _LOGIN_FILE.match(opening)
    if login and _is_secret("password", login[1] or login[2], is_login=True):
        return "a list of passwords or keys"
    is_prose = kind is not Kind.TEXT or _is_prose(opening) or _is_prose(text[-_OPENING:])
    if is_example or (is_prose and not is_data):
        return None
    issued = (found[0] for pattern in _ISSUED for found in pattern.finditer(text))
    if not all(map(_NO_VALUE.search, issued)):
        return "a service's token"
    text, is_store = text.replace("\r", "\n"), bool(_STORE.search(name))
    headed = text if name.endswith(_SHEETS) else text[: 2 * _OPENING]  # each sheet has a header
    if (is_table or kind is Kind.TEXT) and _has_column(headed, is_store=is_store):
        return "a column of passwords or keys"
    for field in _fields(text):
        if _is_secret(field.name, field.value, is_login=_is_login(field), is_store=is_store):
            return "a password or a key"
    is_list = is_store and name.endswith((".txt", "passwords", "secrets", "token"))
    if is_list and any(_look(word) >= _Look.IDENTIFIER for word in opening.split()):
        return "a list of passwords or keys"
    return None


def _keeps_key(text: str, *, is_manual: bool) -> bool:
    if not (key := _PRIVATE_KEY.search(text)):
        return text.startswith("PuTTY-User-Key-File-")
    if not is_manual or key.start() == 0:
        return True
    keys = "\n".join(filter(_PRIVATE_KEY.match, _WHOLE_PEM.findall(text)))
    is_real = any(map(_is_generated, keys.split()))
    return is_real and len(text) - len(keys) <= max(_CAPTION, len(keys))


def _is_prose(text: str) -> bool:
    """Whether a good share of its lines open with plain words, which no setting or row does."""
    lines = [line for line in text.splitlines() if line.strip()[:1] not in "#;"]
    sentences = [line for line in lines if _PROSE.match(line) and not _is_header(line)]
    return 5 * len(sentences) >= len(lines)


def _is_header(line: str) -> bool:
    return bool(re.search(r"[^\W\d],[^\W\d]|\w\t\w", line))


def _names(text: str) -> Iterator[int]:
    """Where each word for a secret ends."""
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    for word in _WORDS:
        yield from (found.end() for found in re.finditer(rf"{word}{_TAIL}(?![\w-])", lower))


def _fields(text: str) -> Iterator[Field]:
    yield from fields_at(text, _names(text), _SHORTEST)
    yield from (Field("password", url[1], "") for url in _URL_PASSWORD.finditer(text))
    if _SECRET_OBJECT.search(text, 0, _OPENING):  # Kubernetes', whose fields have any name
        yield from (Field("password", data[1], "") for data in _OBJECT_DATA.finditer(text))


def _has_column(text: str, *, is_store: bool) -> bool:
    for name, cells, header in columns_at(text, _names(text)):
        if cells and len(name.split()) <= 3 and not name.lower().endswith(" pass"):
            is_login = is_store or bool(re.search(_USER, " ".join(header), re.IGNORECASE))
            if 2 * sum(_is_secret(name, cell, is_login=is_login) for cell in cells) >= len(cells):
                return True
    return False


def _is_login(field: Field) -> bool:
    """Whether its record names an account or a site, as a translation does not.

    A password that the record repeats, as in `postgres` for `postgres`, is a default.
    """
    accounts = (found[1].strip() for found in _ACCOUNT.finditer(field.record))
    has_account = any(
        " " not in account
        and not re.fullmatch(_USER, account, re.IGNORECASE)
        and not (_is_text(account) and _is_text(field.value))
        for account in accounts
    )
    return (has_account or bool(_SITE.search(field.record))) and field.record.count(field.value) < 2


def _is_secret(name: str, value: str, *, is_login: bool, is_store: bool = False) -> bool:
    """In a store, such as `secrets.yaml`, even a plain word is taken for a secret."""
    if not (named := _NAME.search(name)) or (look := _look(value)) is _Look.NOTHING:
        return False
    promise = "password" if is_login and name.lower() == "pass" else named.lastgroup
    if look is _Look.GENERATED:  # under a bare `key`, hexadecimal is a digest or an id
        is_id = name.lower() == "key" and re.fullmatch(r"[\da-f-]+", value)
        return promise != "public" and not is_id
    if look is _Look.MADE_UP:
        is_long = len(value) >= 8 and not value.isdigit()
        return promise == "password" or (promise in ("credential", "ambiguous") and is_long)
    if look is _Look.IDENTIFIER:
        return promise in ("password", "credential")
    if any(word in value.lower() for word in _PASSWORDS) or _NAME.search(value):
        return False  # it speaks of a secret
    if promise == "password":
        is_long = look is _Look.WORDS and len(value) >= 14 and " " not in value
        return is_long or is_login or (is_store and value.isascii() and " " not in value)
    return (
        is_store and promise in ("credential", "ambiguous") and value.isalpha() and len(value) >= 8
    )


def _look(value: str) -> _Look:
    if len(value) < _SHORTEST or _NO_VALUE.search(value):
        return _Look.NOTHING
    if any(map(_is_generated, value.split())):
        return _Look.GENERATED
    if " " in value or not re.search(r"[\d!#%&*+=^@$]", value) or max(value) > "\u024f":
        return _Look.TEXT if _is_text(value) else _Look.WORDS
    is_joined = re.search(r"\w[-_./:]\w", value) and _IDENTIFIER.fullmatch(value)
    return _Look.IDENTIFIER if is_joined else _Look.MADE_UP


def _is_generated(value: str) -> bool:
    """Long, and changing between digits, capitals and small letters more often than words do."""
    if not re.search(r"[^-_./:]{10}", value) or not value.isascii() or _IDENTIFIER.fullmatch(value):
        return False
    runs = [len(run) for run in _RUN.findall(value)]
    is_choppy = len(value) >= 16 and len(runs) >= 7 and sum(runs) < 3.5 * len(runs)
    return is_choppy or bool(_ENCODED.fullmatch(value))


def _is_text(value: str) -> bool:
    """Capitalized as a label is, or in another script. Four words joined are a passphrase."""
    is_label = re.match(r"[A-Z](?:[a-z]*$|[A-Za-z]*[- .:])", value) or not value.isascii()
    return bool(is_label) and (" " in value or value.count("-") < 3)
