"""`citescout mcp`."""

import os

from citescout.cli.listening import HOST, add_address
from citescout.cli.options import ASKING, INDEX, Commands, Options, add_command, long_lived_settings
from citescout.cli.output import warn
from citescout.core.errors import UsageError
from citescout.scout import Scout

PORT = 8765


def add_to(commands: Commands) -> None:
    parser = add_command(
        commands, "mcp", serve, *INDEX, "paths", "scope", "url_template", "ranking", *ASKING
    )
    parser.add_argument("--http", action="store_true", help="use streamable HTTP, not stdio")
    add_address(parser, PORT)


def serve(options: Options) -> None:
    """Serve search_docs, read_docs, ask, check and survey to other agents, over MCP."""
    if not options.http and (options.host or options.port is not None or options.allow_host):
        raise UsageError("--host, --port and --allow-host are for HTTP. Add --http.")
    scout = Scout(**long_lived_settings(options))

    from citescout.serving import http
    from citescout.serving.mcp.http import TOKEN, create_http
    from citescout.serving.mcp.tools import create_server

    if not options.http:
        create_server(scout).run("stdio")
        return
    host, token = options.host or HOST, os.environ.get(TOKEN, "")
    http.check_exposure(names := [host, *options.allow_host], token, TOKEN)
    server = create_http(create_server(scout), names, token)
    with http.listen(host, PORT if options.port is None else options.port) as listener:
        warn(f"Serving at {http.url_of(host, listener)}mcp", label="citescout")
        server.run([listener])
