"""`citescout serve`."""

import os
import socket
import sys
import webbrowser
from contextlib import suppress
from threading import Thread

from citescout.cli.listening import HOST, add_address
from citescout.cli.options import (
    ASKING,
    INDEX,
    WEB,
    Commands,
    Options,
    add_command,
    long_lived_settings,
)
from citescout.cli.output import warn
from citescout.core.errors import CitescoutError
from citescout.scout import Scout

PORT = 8764
TOKEN = "CITESCOUT_PAGE_TOKEN"
_EVERY_ADDRESS = ("0.0.0.0", "::")


def add_to(commands: Commands) -> None:
    settings = *INDEX, "paths", "scope", "url_template", "ranking", *ASKING, *WEB, "threads_url"
    parser = add_command(commands, "serve", serve, *settings)
    add_address(parser, PORT)
    parser.add_argument("--no-browser", action="store_true", help="don't open the page")


def serve(options: Options) -> None:
    """Open a page on which to ask, and to see each quote in its document."""
    from citescout.serving import http
    from citescout.serving.page import create_app

    host, token = options.host or HOST, os.environ.get(TOKEN, "")
    http.check_exposure(names := [host, *options.allow_host], token, TOKEN)
    scout = Scout(**long_lived_settings(options))
    scout.graph()  # a model that won't do is told of here, to whoever can put it right
    server = http.server_for(create_app(scout, hosts=names, token=token))
    with _listen(host, options.port) as listener:
        url = http.url_of("localhost" if host in _EVERY_ADDRESS else host, listener)
        warn(f"The page is at {url} and Ctrl-C stops it.", label="citescout")
        if (
            not options.no_browser and _has_screen()
        ):  # which may not return until the browser is closed
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run([listener])


def _has_screen() -> bool:
    """Without one, a browser made for the terminal would take that over."""
    signs = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
    return sys.platform != "linux" or any(map(os.environ.get, signs))


def _listen(host: str, port: int | None) -> socket.socket:
    """A second folder gets a page too, without a port having to be chosen for it."""
    from citescout.serving.http import listen

    if port is None:
        with suppress(CitescoutError):  # unless it is only the port, the next try fails too
            return listen(host, PORT)
    return listen(host, port or 0)
