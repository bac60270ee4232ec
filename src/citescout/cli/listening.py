"""The flags of the commands that serve over HTTP."""

from citescout.cli.options import Parser

HOST = "127.0.0.1"


def add_address(parser: Parser, port: int) -> None:
    parser.add_argument("--host", help=f"the address to listen on (default: {HOST})")
    parser.add_argument("--port", type=int, metavar="N", help=f"0 for any (default: {port})")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name by which clients reach the server; can be repeated",
    )
