"""The forms of each word, kept in an index of their own since a cluster can't list its terms.

Words are only ever added. One that the docs have stopped using is in no passage, so it is unused.
"""

from citescout.stores.opensearch.bulk import Action, send_all
from citescout.stores.opensearch.connection import Cluster
from citescout.stores.query_terms import is_lone_character
from citescout.text.stems import stem

_LONGEST = 40
_MOST_FORMS = 100
_REMEMBERED = 500_000


class VocabularyWriter:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._seen: set[str] = set()

    def add(self, words: set[str]) -> None:
        if len(self._seen) > _REMEMBERED:  # to write a word again costs only time
            self._seen.clear()
        new = sorted(word for word in words - self._seen if len(word) <= _LONGEST)
        actions = (Action("index", w, {"roots": roots}) for w in new if (roots := _roots(w)))
        send_all(self._cluster, self._cluster.address.words, actions)
        self._seen |= words


def possible_forms(cluster: Cluster, word: str) -> list[str]:
    root = stem(word)
    if len(word) < 3 and not is_lone_character(word):
        return [word]
    body = {"query": {"term": {"roots": root}}, "_source": False, "size": _MOST_FORMS}
    found = (hit["_id"] for hit in cluster.search(cluster.address.words, body)["hits"]["hits"])
    return sorted({word, *found, *([root] if stem(root) == root else [])})


def _roots(word: str) -> list[str]:
    """What a query might hold that stands for this word. Most words are their own stem."""
    first = [word[0]] if len(word) == 2 and is_lone_character(word[0]) else []
    return [root for root in (stem(word), *first) if root != word]
