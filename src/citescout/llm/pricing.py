"""What tokens cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import genai_prices

Price = tuple[float, ...]
"""US dollars per million tokens: input, output and, optionally, cache reads and cache writes."""

_PROVIDER_IDS = {
    "google_genai": "google",
    "google_vertexai": "google",
    "mistralai": "mistral",
    "bedrock": "aws",
    "bedrock_converse": "aws",
    "amazon_bedrock": "aws",
    "azure_openai": "azure",
}
"""A provider has one name in `init_chat_model`, may report another, and has a third for prices."""


@dataclass(frozen=True)
class Prices:
    """The user's own prices by `provider:name`, and then the published ones."""

    overrides: Mapping[str, Price] = field(default_factory=dict)

    def cost(
        self, model: str, *, input: int, output: int, cache_read: int = 0, cache_write: int = 0
    ) -> float | None:
        """In US dollars, or `None` if unknown. `input` includes the cached tokens."""
        provider, name = _identity(model)
        own = (price for key, price in self.overrides.items() if _identity(key) == (provider, name))
        if price := next(own, None) or self.overrides.get(name):
            rates = (*price, price[0], price[0])[:4]
            counts = (input - cache_read - cache_write, output, cache_read, cache_write)
            return sum(rate * count for rate, count in zip(rates, counts, strict=True)) / 1e6
        usage = genai_prices.Usage(
            input_tokens=input,
            output_tokens=output,
            cache_read_tokens=cache_read,
            cache_write_tokens=cache_write,
        )
        try:
            return float(genai_prices.calc_price(usage, name, provider_id=provider).total_price)
        except LookupError:
            return None


def _identity(model: str) -> tuple[str, str]:
    provider, _, name = model.partition(":")
    return _PROVIDER_IDS.get(provider, provider), name
