"""Tells from a file's name what kind it is, or why it is not worth opening."""

import re
from enum import Enum, auto
from typing import TypeVar

_T = TypeVar("_T")


class Kind(Enum):
    MARKDOWN = auto()
    TEXT = auto()
    """Anything unknown, too: its bytes will show whether it is text."""
    RESTRUCTURED = auto()
    ASCIIDOC = auto()
    LATEX = auto()
    SUBTITLES = auto()
    HTML = auto()
    NOTEBOOK = auto()
    PDF = auto()
    DOCX = auto()
    WORKBOOK = auto()
    SLIDES = auto()
    OPENDOCUMENT = auto()
    RTF = auto()
    EPUB = auto()
    MAIL = auto()
    CODE = auto()
    TABLES = auto()
    KEYS = auto()
    DATA = auto()
    """JSON and YAML."""
    ROWS = auto()


def _by_word(groups: dict[_T, str]) -> dict[str, _T]:
    return {word: value for value, words in groups.items() for word in words.split()}


_KINDS = _by_word(
    {
        Kind.MARKDOWN: "md markdown mdx mdown mkd mdoc qmd rmd",
        Kind.RESTRUCTURED: "rst rest",
        Kind.ASCIIDOC: "adoc asciidoc",
        Kind.LATEX: "tex ltx latex",
        Kind.SUBTITLES: "vtt srt",
        Kind.HTML: "html htm xhtml",
        Kind.NOTEBOOK: "ipynb",
        Kind.PDF: "pdf",
        Kind.DOCX: "docx docm dotx dotm",
        Kind.WORKBOOK: "xlsx xlsm xltx xls",
        Kind.SLIDES: "pptx pptm",
        Kind.OPENDOCUMENT: "odt ott ods odp",
        Kind.RTF: "rtf",
        Kind.EPUB: "epub",
        Kind.MAIL: "eml msg mht mhtml",
        Kind.CODE: """
            py pyi pyx js jsx mjs cjs ts tsx mts vue svelte go rs java kt kts scala groovy gradle c
            h cc cpp cxx hpp hh cu m mm cs fs swift rb php pl pm lua r jl ex exs erl hs ml clj dart
            zig sh bash zsh fish ps1 bat cmd tcl sql proto graphql css scss less xml cmake bzl nix
        """,
        Kind.TABLES: "toml ini cfg properties service desktop",
        Kind.KEYS: "jsonl tf hcl conf mk",
        Kind.DATA: "yaml yml json jsonc json5",
        Kind.ROWS: "csv tsv",
    }
)
_KINDS_BY_NAME = _by_word(
    {
        Kind.MARKDOWN: "llms.txt llms-full.txt",
        Kind.CODE: """
            dockerfile containerfile gemfile rakefile jenkinsfile cmakelists.txt requirements.txt
            constraints.txt
        """,
        Kind.KEYS: "makefile gnumakefile justfile",
    }
)

SECRET = "likely to hold a secret"
_GENERATED = "a generated file"
_REFUSED = _by_word(
    {
        "an image": "png jpg jpeg gif webp svg ico icns bmp tif tiff heic avif psd eps drawio",
        "audio or video": "mp3 wav ogg flac m4a mp4 mov avi mkv webm",
        "an archive; unpack it first": "zip gz tgz bz2 xz zst 7z rar tar jar whl deb rpm iso dmg",
        "a font": "ttf otf woff woff2 eot",
        "compiled code": "pyc pyo so dylib dll exe o a class wasm rlib",
        "binary data": "db sqlite sqlite3 parquet npy npz pkl pt onnx safetensors gguf mo",
        "not a supported format; save it as PDF, DOCX, XLSX or PPTX": """
            doc pages ppt pps ppsx potx xlsb numbers ps one odg vsd vsdx mobi
        """,
        "a mailbox; save its messages as EML": "mbox pst ost",
        _GENERATED: "lock map",
        SECRET: "env pem key p8 p12 pfx ppk jks keystore kdbx tfstate tfvars ovpn kubeconfig",
    }
)
NO_DOCUMENT = frozenset(_REFUSED[e] for e in ("png", "mp4", "ttf", "pyc", "lock"))
"""The reasons for skipping files in which nobody expects an answer."""
_REFUSED_BY_NAME = _by_word(
    {
        _GENERATED: "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum thumbs.db",
        SECRET: "credentials htpasswd kubeconfig token.json terraform.tfstate.backup",
    }
)
_SECRET_NAME = re.compile(
    r"\.env\..*|(?:.*\.)?env\.(?:local|bak|backup|old|orig|test|dev\w*|stag\w*|prod\w*)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?"
    r"|(?:secrets?|credentials|client_secret.*|service[-_]account.*key.*)"
    r"(?:\.\w+)?\.(?:json|ya?ml|toml|ini|cfg|properties|csv|txt)"
)
_COPY = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save))$| (?:\(\d+\)|(?:- )?copy)(?=\.|$)")


def kind_of(path: str) -> Kind:
    name = path.rpartition("/")[2].lower()
    _, dot, extension = name.replace(".rst.txt", ".rst").rpartition(".")  # as Sphinx publishes it
    return _KINDS_BY_NAME.get(name) or _KINDS.get(extension if dot else "", Kind.TEXT)


def is_markdown(path: str) -> bool:
    """Whether `*` and `_` in its text are markup. Pages from the web are kept as Markdown."""
    is_page = path.startswith(("http://", "https://"))
    return is_page or kind_of(path) in (Kind.MARKDOWN, Kind.NOTEBOOK)


def is_source(path: str) -> bool:
    """Whether it is source code or configuration."""
    return not is_markdown(path) and kind_of(path) in (Kind.CODE, Kind.TABLES, Kind.KEYS, Kind.DATA)


def refusal(name: str) -> str | None:
    """Why a file of this name is skipped unopened, if it is."""
    if name.endswith(".md"):  # by far the commonest, and this runs for each file of each walk
        return None
    name = name.lower()
    if (original := _COPY.sub("", name)) != name and refusal(original) == SECRET:
        return SECRET
    if _SECRET_NAME.fullmatch(name):
        return SECRET
    _, dot, extension = name.rpartition(".")
    return _REFUSED_BY_NAME.get(name) or _REFUSED.get(extension if dot else "")
