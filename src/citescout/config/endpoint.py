"""A server's URL, which may hold a password and so is never shown whole."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl, unquote, urlsplit

from citescout.core.errors import CitescoutError


class Endpoint:
    """Prints without its user, password and options. Only a client is given `url` or `parts`."""

    def __init__(self, url: str, *schemes: str) -> None:
        """Raises `ValueError` with the rule that the URL breaks, and nothing of the URL."""
        rule = f"a URL that begins with {schemes[0]}://, with any password percent-encoded"
        try:
            self.parts = urlsplit(url)
        except ValueError:
            raise ValueError(rule) from None
        # An `@` anywhere else means that a bare `/`, `?` or `#` has cut a password in two.
        whole = url.count("@") == self.parts.netloc.count("@") <= 1
        if not whole or not url.startswith(tuple(f"{scheme}://" for scheme in schemes)):
            raise ValueError(rule)
        self.url = url

    def __str__(self) -> str:
        return f"{self.parts.scheme}://{self.parts.netloc.rpartition('@')[2]}{self.parts.path}"

    def __repr__(self) -> str:
        return f"Endpoint({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Endpoint) and self.url == other.url

    def __hash__(self) -> int:
        return hash(self.url)

    def scrubbed(self, message: object, *secrets: str) -> str:
        """A client's or a server's words on one line, without the passwords."""
        options = (value for name, value in parse_qsl(self.parts.query) if "password" in name)
        password, text = self.parts.password or "", str(message)
        for secret in filter(None, (password, unquote(password), *options, *secrets)):
            text = text.replace(secret, "***")
        return " ".join(text.split())[:300].rstrip(".")


def without_credentials(text: str) -> str:
    """For text that may quote a URL that was never parsed, such as a command line."""
    return re.sub(r"(://)(?:\S*@)?([^\s?]*)\S*", r"\1\2", text)


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Goes around the import of a client that is installed only on request."""
    try:
        yield
    except ImportError as error:
        raise CitescoutError(
            f"The {extra} client is not installed. Run: pip install 'citescout[{extra}]'"
        ) from error
