"""The models that run on the user's machine, each pinned to the files that were measured."""

from citescout.ranking.encoders.download import Model

EMBEDDER = Model(
    "sentence-transformers/all-MiniLM-L6-v2",
    "embedding",
    max_tokens=256,
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    sha256=(
        "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
)
CROSS_ENCODER = Model(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "score",
    max_tokens=384,
    revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
    sha256=(
        "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
        "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    ),
)
MULTILINGUAL_EMBEDDER = Model(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "embedding",
    max_tokens=256,
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    sha256=(
        "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
)
MULTILINGUAL_CROSS_ENCODER = Model(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "score",
    max_tokens=384,
    revision="1427fd652930e4ba29e8149678df786c240d8825",
    sha256=(
        "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
        "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
        "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    ),
)
ENTAILMENT = Model(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "score",
    max_tokens=384,
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    sha256=(
        "a6c616d6dabeacf90fd0e776c741d3f0f30a05533ccf0bd3b5b62e94cfaa8d57",
        "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
        "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
    ),
)
# The model above tells good claims about a manual from bad with an AUC of .84. Two others that were
# trained without ANLI, nli-deberta-v3-xsmall and -base, reach .67 and .73.
ENTAILMENT_WITHOUT_ANLI = Model(
    "cross-encoder/nli-MiniLM2-L6-H768",
    "score",
    max_tokens=384,
    revision="b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    sha256=(
        "8b0e41caff7567c0f53e6983f35591c3dec59507c9173ab125c5823394fb57f3",
        "82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6",
        "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
    ),
)
