"""KGETCDA's Transformer layer on the two tokens of a head and a relation."""

import math
from functools import partial

from numpy.random import Generator
from torch import Tensor, nn

from cdabench_plugins.kgetcda.parameters import KEY_WIDTH, VALUE_WIDTH
from cdabench_plugins.shared.convolution import Dropout
from cdabench_plugins.shared.pairs import linear


class RelationEncoder(nn.Module):
    """A post-norm encoder layer on (2, batch, width) tokens, which returns the second's output.

    Nothing reads the first token's output, so it gets no query and no feed-forward block.
    """

    def __init__(self, width: int, heads: int, feed_forward: int, rng: Generator) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value = (
            linear(
                width,
                heads * head_width,
                partial(nn.init.normal_, std=math.sqrt(2 / (width + head_width))),
                bias=False,
            )
            for head_width in (KEY_WIDTH, KEY_WIDTH, VALUE_WIDTH)
        )
        self.projection = linear(heads * VALUE_WIDTH, width, nn.init.xavier_normal_, bias=False)
        bound = math.sqrt(6 / feed_forward)
        uniform = partial(nn.init.uniform_, a=-bound, b=bound)
        self.feed_forward = nn.Sequential(
            linear(width, feed_forward, uniform), nn.ReLU(), linear(feed_forward, width, uniform)
        )
        self.attention_norm, self.output_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.light_dropout, self.heavy_dropout = Dropout(0.2, rng), Dropout(0.3, rng)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = self.light_dropout(tokens)
        products = (self.key(tokens) * self.query(tokens[1])).unflatten(2, (self.heads, -1))
        shares = self.light_dropout((products.sum(3) / math.sqrt(KEY_WIDTH)).softmax(0))
        values = self.value(tokens).unflatten(2, (self.heads, -1))
        attended = self.projection((shares[..., None] * values).sum(0).flatten(1))
        hidden = self.attention_norm(tokens[1] + self.heavy_dropout(attended))
        output: Tensor = self.output_norm(hidden + self.heavy_dropout(self.feed_forward(hidden)))
        return output
