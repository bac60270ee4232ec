"""`citescout chat`."""

import os
import sys

from citescout.cli.options import (
    ASKING,
    INDEX,
    WEB,
    Commands,
    Options,
    add_command,
    long_lived_settings,
)


def add_to(commands: Commands) -> None:
    parser = add_command(
        commands,
        "chat",
        chat,
        *INDEX,
        "paths",
        "scope",
        "url_template",
        "ranking",
        *ASKING,
        *WEB,
        "threads_url",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--thread", metavar="ID", help="start or continue the thread of this name")
    add("--continue", dest="resume", action="store_true", help="continue the latest on these docs")
    parser.add_argument("--plain", action="store_true", help="line by line, not full-screen")


def chat(options: Options) -> int:
    """Hold a conversation about the documents. It is saved as a thread."""
    from citescout.cli.chat.conversation import Conversation

    conversation = Conversation(options.thread, **long_lived_settings(options))
    if options.resume:
        conversation.continue_latest()
    has_screen = sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    if options.plain or not has_screen:
        from citescout.cli.chat.plain import run_plain

        return 0 if run_plain(conversation) else 1

    from citescout.cli.chat.screen import ChatApp

    app = ChatApp(conversation)
    app.run()
    return app.return_code or 0
