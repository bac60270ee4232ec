"""The chat, line by line."""

import asyncio
import sys

from rich.console import Console

from citescout.cli import display
from citescout.cli.approving import ask_user
from citescout.cli.ask import print_answer
from citescout.cli.chatting.conversation import Conversation, is_command
from citescout.cli.output import inert, warn
from citescout.middleware.answer import Answer
from citescout.middleware.events import Activity
from citescout.retrieval.errors import CitescoutError


def run_plain(conversation: Conversation) -> bool:
    """Until the input ends. Returns whether every line went through."""
    interactive, all_well = sys.stdin.isatty(), True
    if interactive:
        warn(f"Thread {conversation.thread}. /help lists the commands.", label="citescout")
    with asyncio.Runner() as runner:  # one event loop, so that connections are kept
        while not conversation.ended:
            try:
                line = input("\n> " if interactive else "").strip()
            except EOFError:
                break
            try:
                if line and is_command(line):
                    print(inert(conversation.command(line)))
                elif line:
                    runner.run(_ask(conversation, line))
            except CitescoutError as error:
                warn(str(error), label="error")
                all_well = False
            except KeyboardInterrupt:
                if not interactive:
                    raise
                warn("Interrupted.", label="citescout")
    return all_well or interactive


async def _ask(conversation: Conversation, question: str) -> None:
    progress = Console(stderr=True)
    async for event in conversation.ask(question, ask_user):
        if isinstance(event, Activity) and conversation.verbose and event.action != "write":
            progress.print(display.activity_line(event))
        elif isinstance(event, Answer):
            print_answer(conversation.scout, event, usage=conversation.verbose)
            for warning in event.warnings:
                warn(warning)
