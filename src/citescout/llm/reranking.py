"""Lets a LangChain document compressor, as hosted rerankers are offered, score passages."""

from dataclasses import dataclass

from langchain_core.documents import BaseDocumentCompressor, Document

_PLACE = "citescout_place"


@dataclass(frozen=True, eq=False)
class CompressorScores:
    compressor: BaseDocumentCompressor

    def score(self, text_pairs: list[tuple[str, str]]) -> list[float]:
        """By the order that it gives for the pairs' one query. What it leaves out scores 0."""
        query, texts = text_pairs[0][0], [text for _, text in text_pairs]
        documents = [Document(text, metadata={_PLACE: n}) for n, text in enumerate(texts)]
        scores = [0.0] * len(texts)
        for rank, kept in enumerate(self.compressor.compress_documents(documents, query), 1):
            # Some rewrite the text, and others drop the metadata.
            place = kept.metadata.get(_PLACE)
            place = texts.index(kept.page_content) if place is None else place
            scores[place] = max(scores[place], 1 / rank)
        return scores
