"""Every arm, by the name that `--arms` takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from citescout.config.settings import Settings
from citescout.core.errors import UsageError
from citescout.evaluation.arms.outcome import Attempt
from citescout.evaluation.arms.searching import grep_arm, ranking_arm
from citescout.evaluation.sets.question import Question
from citescout.library import Library

RANKINGS = ("keyword", "vector", "hybrid")
MODES = ("rag", "fanout", "direct", "files")
STRATEGIES = ("grep", *RANKINGS, *MODES, "closed-book", "oracle")


@dataclass(frozen=True)
class Strategy:
    """An arm that is ready for the questions about one corpus."""

    attempt: Attempt
    model: str = "none"
    """As `provider:name`."""


@dataclass(frozen=True)
class Arm:
    name: str
    strategy: str
    settings: Settings

    @property
    def answers(self) -> bool:
        return self.strategy not in ("grep", *RANKINGS)

    @property
    def retrieves(self) -> bool:
        return self.strategy != "closed-book"

    @property
    def ranks(self) -> bool:
        """Whether its results depend on the ranking that the index offers."""
        return self.strategy not in ("grep", "files", "closed-book")

    def takes(self, question: Question) -> bool:
        """A search can be scored only against gold, and without gold no oracle knows the answer."""
        if self.strategy == "oracle":
            return bool(question.gold) or not question.answerable
        return self.answers or bool(question.gold)

    def start(self, library: Library, depth: int) -> Strategy:
        library = library.only(self.settings.paths).ranked_by(self.settings.ranking)
        if not self.answers:
            return Strategy((grep_arm if self.strategy == "grep" else ranking_arm)(library, depth))

        # LangChain takes seconds to import, and the arms above have no need of it.
        from citescout.evaluation.arms.asking import closed_book_arm, mode_arm
        from citescout.evaluation.arms.oracle import oracle_arm
        from citescout.graphs.factory import create_dependencies

        deps = create_dependencies(library, self.settings)
        build = {"closed-book": closed_book_arm, "oracle": oracle_arm}.get(self.strategy, mode_arm)
        return Strategy(build(deps), deps.model.name)


def parse_arms(names: Sequence[str], settings: Settings) -> tuple[Arm, ...]:
    """Each name is a strategy, with any settings of its own: `fanout+effort=low+fanout=2`."""
    arms = tuple(_arm(name, settings) for name in dict.fromkeys(map(str.strip, names)) if name)
    if not arms:
        raise UsageError(f"No arm was named. Choose among {', '.join(STRATEGIES)}.")
    return arms


def _arm(name: str, settings: Settings) -> Arm:
    strategy, *changes = name.split("+")
    if strategy not in STRATEGIES:
        near = get_close_matches(strategy, STRATEGIES, 1)
        hint = f"Did you mean {near[0]}?" if near else f"Choose among {', '.join(STRATEGIES)}."
        raise UsageError(f"There is no arm called {strategy!r}. {hint}")
    pairs = (change.partition("=") for change in changes)
    own = replace(settings, web=False).updated(
        {key.replace("-", "_"): value for key, _, value in pairs}, name
    )
    if own.source() != settings.source():
        raise UsageError(f"The arm {name} changes the documents. Run it on a set of its own.")
    if own.web:
        raise UsageError(f"The arm {name} can't use the web, since nobody is there to approve.")
    if strategy in MODES:
        own = own.updated({"mode": strategy})
    if strategy in RANKINGS:
        own = own.updated({"ranking": strategy})
    arm = Arm(name, strategy, own)
    return arm if arm.ranks else replace(arm, settings=replace(own, ranking="keyword"))
