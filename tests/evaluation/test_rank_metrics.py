import random

import pytest

from citescout.evaluation.rank_metrics import rank_metrics

TREC_NAMES = {
    "hit@1": "success_1",
    "hit@5": "success_5",
    "recall@5": "recall_5",
    "recall@10": "recall_10",
    "map": "map",
    "mrr": "recip_rank",
    "ndcg@10": "ndcg_cut_10",
}


def test_finding_nothing_scores_nothing():
    assert rank_metrics([], {"a": 1}) == dict.fromkeys(TREC_NAMES, 0)


def test_every_figure_is_trec_evals():
    trec = pytest.importorskip("pytrec_eval", reason="it has no wheel for this platform")
    measures = {"success.1,5", "recall.5,10", "map", "recip_rank", "ndcg_cut.10"}
    chance, names = random.Random(0), list(map(str, range(40)))
    for _ in range(500):
        ranking = chance.sample(names, chance.randint(1, 30))
        grades = {n: chance.randint(1, 4) for n in chance.sample(names, chance.randint(1, 15))}
        run = {name: -float(rank) for rank, name in enumerate(ranking)}
        theirs = trec.RelevanceEvaluator({"q": grades}, measures).evaluate({"q": run})["q"]
        expected = {ours: theirs[name] for ours, name in TREC_NAMES.items()}
        assert rank_metrics(ranking, grades) == pytest.approx(expected, abs=1e-12)
