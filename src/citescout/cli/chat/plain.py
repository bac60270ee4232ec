"""The chat, line by line."""

import asyncio
import sys

from rich.console import Console

from citescout.cli import display
from citescout.cli.approval import ask_user
from citescout.cli.chat.conversation import Conversation, is_command
from citescout.cli.display import print_answer
from citescout.cli.output import inert, warn
from citescout.core.answer import Answer
from citescout.core.errors import CitescoutError
from citescout.core.events import Activity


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
            print_answer(event, conversation.source, usage=conversation.verbose)
            for warning in event.fresh_warnings:
                warn(warning)
