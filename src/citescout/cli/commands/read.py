"""`citescout read`."""

from dataclasses import asdict

from citescout.cli.options import INDEX, Commands, Options, add_command, add_json, library_of
from citescout.cli.output import inert, print_json, styled, warn


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "read", read, *INDEX, "scope")
    parser.add_argument("location", metavar="PATH[:FIRST[-LAST]]", help="as a citation gives it")
    add_json(parser)


def read(options: Options) -> None:
    """Print a document, or some of its lines, numbered as citations number them."""
    reader = library_of(options).reader
    passage = reader.locate(options.location)
    if sample := reader.sample(passage):
        warn(f"These lines have {sample}.", label="citescout")
    if options.json:
        print_json(asdict(passage))
        return
    width = len(str(passage.last_line))
    for number, line in enumerate(passage.text.split("\n"), passage.first_line):
        print(" " * (width - len(str(number))) + styled(str(number), "dim"), inert(line), sep="  ")
