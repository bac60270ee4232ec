"""`citescout mcp`."""

import os

from citescout.cli.options import ASKING, INDEX, Commands, Options, add_command, long_lived_settings
from citescout.cli.output import warn
from citescout.core.errors import UsageError
from citescout.scout import Scout

HOST, PORT = "127.0.0.1", 8765


def add_to(commands: Commands) -> None:
    parser = add_command(
        commands, "mcp", serve, *INDEX, "paths", "scope", "url_template", "ranking", *ASKING
    )
    parser.add_argument("--http", action="store_true", help="use streamable HTTP, not stdio")
    parser.add_argument("--host", help=f"the address to listen on (default: {HOST})")
    parser.add_argument("--port", type=int, metavar="N", help=f"0 for any (default: {PORT})")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name by which clients reach the server; can be repeated",
    )


def serve(options: Options) -> None:
    """Serve search_docs, read_docs, ask and check to other agents, over MCP."""
    if not options.http and (options.host or options.port is not None or options.allow_host):
        raise UsageError("--host, --port and --allow-host are for HTTP. Add --http.")
    scout = Scout(**long_lived_settings(options))

    from citescout.serving.mcp import http
    from citescout.serving.mcp.tools import create_server

    if not options.http:
        create_server(scout).run("stdio")
        return
    host, token = options.host or HOST, os.environ.get(http.TOKEN, "")
    http.check_exposure(host, options.allow_host, token)
    server = http.create_http(create_server(scout), [host, *options.allow_host], token)
    with http.listen(host, PORT if options.port is None else options.port) as listener:
        port = listener.getsockname()[1]
        warn(f"Serving at http://{http.bracketed(host)}:{port}/mcp", label="citescout")
        server.run([listener])
