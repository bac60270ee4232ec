"""`ls`, `glob`, `grep` and `read_file`, over the same files that the index would hold."""

from collections.abc import Sequence

from langchain_core.tools import BaseTool

from citescout.agents.tools import Output, as_tool, first_matches
from citescout.core.errors import UsageError
from citescout.documents.folder.ripgrep import files_that_may_hold
from citescout.documents.patterns import Patterns
from citescout.evidence.previews import excerpt, one_line, tagged
from citescout.library import Library
from citescout.middleware.state import artifact

READ_CHARS = 20_000
READ_LINES = 5_000
LISTED = 100
MATCHES = 40


def file_tools(library: Library, *, read_chars: int = READ_CHARS) -> list[BaseTool]:
    read_chars = min(read_chars, READ_CHARS)

    def files(pattern: str = "") -> list[str]:
        paths = sorted(library.allowed(library.folder.walk().files))
        return list(filter(Patterns.typed([pattern]).match_path, paths)) if pattern else paths

    def ls(path: str = "", offset: int = 0) -> Output:
        """List a folder. Folders end with a slash."""
        prefix = f"{folder}/" if (folder := _relative(path)) else ""
        below = (p.removeprefix(prefix).partition("/") for p in files() if p.startswith(prefix))
        entries = list(dict.fromkeys(prefix + name + slash for name, slash, _ in below))
        if not entries:
            raise UsageError(f"There are no documents in a folder {path!r}. List its parent.")
        return _page(entries, offset), artifact()

    def glob(pattern: str, offset: int = 0) -> Output:
        """List the files that match a pattern, such as guides/**/*.md."""
        return _page(files(pattern), offset) or "No files match.", artifact()

    def grep(text: str, glob: str = "") -> Output:
        """Find lines that hold this exact text. Case counts only if it has a capital."""
        candidates = files_that_may_hold(text, library.folder, files(glob))
        shown, cut = first_matches(library.reader.grep(text, among=candidates), MATCHES)
        rows = [one_line(f"{m.passage.path}:{m.line}: {excerpt(m.text, text)}") for m in shown]
        found = artifact(seen=[match.passage for match in shown], queries=[text])
        return "\n".join([*rows, *cut]) or "No matches.", found

    def read_file(path: str, first_line: int = 1, last_line: int | None = None) -> Output:
        """Read a file, or a range of its lines."""
        wanted = library.reader.lines(_relative(path), first_line, last_line)
        shown = wanted.lines(first_line, min(wanted.last_line, first_line + READ_LINES - 1))
        if len(shown.text) > read_chars:
            shown = shown.cut(read_chars)[0]
        lines = enumerate(shown.text.split("\n"), first_line)
        text = tagged(shown, text="\n".join(f"{number}\t{line}" for number, line in lines))
        if not wanted.text.startswith(f"{shown.text}\n") and shown != wanted:
            text += f"\nLine {first_line} is cut at {read_chars} characters. Use grep to see more."
        if sample := library.reader.sample(shown):
            text += f"\nThese lines have {sample}."
        if shown.last_line < wanted.last_line:
            text += (
                f"\nCut at line {shown.last_line} of {wanted.last_line}. "
                f"To go on, read with first_line={shown.last_line + 1}."
            )
        return text, artifact(read=[shown])

    return [as_tool(function) for function in (ls, glob, grep, read_file)]


def _relative(path: str) -> str:
    """Models often write `/guides` or `./guides/` for `guides`."""
    return "/".join(part for part in path.split("/") if part not in ("", "."))


def _page(entries: Sequence[str], offset: int) -> str:
    start = max(offset, 0)
    rows = [one_line(entry) for entry in entries[start : start + LISTED]]
    if (left := len(entries) - start - LISTED) > 0:
        rows.append(f"{left} more. To go on, use offset={start + LISTED}.")
    return "\n".join(rows)
