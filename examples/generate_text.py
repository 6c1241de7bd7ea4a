"""Generate text with SmolLM2-135M, in its own bf16, with a key-value cache that stays in place.

    pip install ".[torch]" transformers
    python examples/generate_text.py "Why is the sky blue?"

The model is compiled twice: to read the prompt a chunk at a time, and to add one token. Both write into the
same cache tensors.
"""

import argparse
import math
import time
from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, TextStreamer

import tt_transforms as tt

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Cache:
    """All that the layers of `transformers` ask of a cache."""

    def __init__(self, tensors, positions):
        self.keys, self.values, self.positions = tensors[::2], tensors[1::2], positions

    def update(self, keys, values, layer, *args, **kwargs):
        return (
            self.keys[layer].index_copy_(2, self.positions, keys),
            self.values[layer].index_copy_(2, self.positions, values),
        )


class Step(torch.nn.Module):
    """Put `tokens` into the cache from the position `start`, and give the logits after the one at `last`."""

    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, tokens, start, last, *cache):
        positions = start + torch.arange(tokens.shape[1])
        is_seen = torch.arange(cache[0].shape[2]) <= positions[:, None]
        return (
            self.model(
                tokens,
                attention_mask=is_seen[None, None],
                position_ids=positions[None],
                cache=Cache(cache, positions),
                logits_to_keep=last,
            )
            .logits[0, 0]
            .float()
        )


def empty_cache(model, length):
    config = model.config
    shape = (1, config.num_key_value_heads, length, config.head_dim)
    return [torch.zeros(shape, dtype=model.dtype) for _ in range(2 * config.num_hidden_layers)]


class Generator:
    def __init__(self, model, context=256, chunk=32):
        self.chunk, self.context = chunk, context
        self.cache = empty_cache(model, math.ceil(context / chunk) * chunk)
        self.prefill, self.decode = (
            tt.compile(Step(model), examples=self._arguments([0] * count, 0, count)) for count in (chunk, 1)
        )

    def _arguments(self, tokens, start, count):
        # What the padding leaves in the cache is overwritten before any token looks at it.
        padded = [*tokens, *[0] * (count - len(tokens))]
        return [torch.tensor([padded]), torch.tensor(start), torch.tensor([len(tokens) - 1]), *self.cache]

    def generate(self, prompt: Sequence[int]) -> Iterator[int]:
        """The likeliest token each time, until the cache is full."""
        for start in range(0, len(prompt), self.chunk):
            logits = self.prefill(*self._arguments(prompt[start : start + self.chunk], start, self.chunk))
        for position in range(len(prompt), self.context):
            yield (token := int(logits.argmax()))
            logits = self.decode(*self._arguments([token], position, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("prompt")
    parser.add_argument("--model", default=MODEL)
    arguments = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    generator = Generator(AutoModelForCausalLM.from_pretrained(arguments.model))

    chat = [{"role": "user", "content": arguments.prompt}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
    if len(prompt) >= generator.context:
        parser.error(f"the prompt has {len(prompt)} tokens, and the cache holds {generator.context}")
    streamer, count, start = TextStreamer(tokenizer, skip_special_tokens=True), 0, time.perf_counter()
    for token in generator.generate(prompt):
        streamer.put(torch.tensor([token]))
        count += 1
        if token == tokenizer.eos_token_id:
            break
    streamer.end()
    print(f"[{count} tokens in {time.perf_counter() - start:.1f} s]")


if __name__ == "__main__":
    main()
