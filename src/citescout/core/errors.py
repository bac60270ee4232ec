"""The errors that citescout raises on purpose. Each message names a cause and a next step."""


class CitescoutError(Exception):
    """Something failed that the user can put right."""


class UsageError(CitescoutError, ValueError):
    """An argument or a setting is wrong."""


class UnreadableError(CitescoutError):
    """One file can't be read; the message is the reason."""


class UnavailableError(UnreadableError):
    """The reason lies outside the file's content and may pass, so it is worth trying again."""


class EncoderError(CitescoutError):
    """A model for ranking can't be downloaded, loaded or called."""


class ServiceError(CitescoutError):
    """The server that keeps the index or the threads is down, or refuses. No answer can stand."""


class WebError(CitescoutError):
    """One URL can't be fetched or kept; the message is the reason."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status
