"""SAM's image encoder, arranged for CPUs: the same layers and weights, in pieces that stay in the cache."""

import platform
from collections.abc import Callable
from typing import Any

ROWS = 1024
QUERIES = 512


class EightBitLinear:
    """A linear layer in integers, with a scale for each token and for each output."""

    # Seven bits, since the sums of pairs of products overflow on processors without VNNI.
    LEVELS = 127

    def __init__(self, layer: Any) -> None:
        import torch

        self.scales = layer.weight.abs().amax(1).clamp_min(1e-12) / 127
        self.weight = torch.ops.onednn.qlinear_prepack((layer.weight / self.scales[:, None]).round().char(), None)
        self.zeros = torch.zeros(len(self.scales), dtype=torch.long)
        self.offsets = torch.stack([layer.weight.sum(1), layer.bias])

    def __call__(self, tokens: Any) -> Any:
        import torch

        low = tokens.amin(1, keepdim=True)
        step = (tokens.amax(1, keepdim=True) - low).clamp_min(1e-8) / self.LEVELS
        levels = torch.addcmul(0.5 - low / step, tokens, 1 / step).byte()
        sums = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self.weight, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return sums.mul_(step).addmm_(torch.cat([low, torch.ones_like(low)], 1), self.offsets)


def has_fast_integers() -> bool:
    import torch

    return platform.machine().lower() in ("x86_64", "amd64") and torch.backends.cpu.get_cpu_capability() != "DEFAULT"


class CpuEncoder:
    def __init__(self, encoder: Any, *, eight_bit: bool) -> None:
        self.encoder = encoder
        linear: Callable[[Any], Any] = EightBitLinear if eight_bit else lambda layer: layer
        self.linears = [
            [linear(each) for each in (layer.attn.qkv, layer.attn.proj, layer.mlp.lin1, layer.mlp.lin2)]
            for layer in encoder.layers
        ]

    def __call__(self, pixels: Any) -> Any:
        grid = (self.encoder.patch_embed(pixels) + self.encoder.pos_embed).contiguous()
        side, width = grid.shape[2:]
        pieces = grid.view(-1, width).split(ROWS)
        projected = grid.new_empty(side, side, 3 * width)
        for layer, (project_in, project_out, widen, narrow) in zip(self.encoder.layers, self.linears, strict=True):
            for piece, target in zip(pieces, projected.view(-1, 3 * width).split(ROWS), strict=True):
                target.copy_(project_in(layer.layer_norm1(piece)))
            attended = _attend_in_windows(layer.attn, projected, layer.window_size or side)
            for piece, mixed in zip(pieces, attended.reshape(-1, width).split(ROWS), strict=True):
                piece += project_out(mixed)
                piece += narrow(layer.mlp.act(widen(layer.layer_norm2(piece))))
        return self.encoder.neck(grid)


def _attend_in_windows(attention: Any, projected: Any, size: int) -> Any:
    side = len(projected)
    attended = projected.new_empty(side, side, projected.shape[2] // 3)
    offsets = [attention.get_rel_pos(size, size, table) for table in (attention.rel_pos_h, attention.rel_pos_w)]
    for top in range(0, side, size):
        for left in range(0, side, size):
            place = slice(top, top + size), slice(left, left + size)
            window = inside = projected[place]
            height, width = inside.shape[:2]
            if min(height, width) < size:
                # SAM pads its windows with zeros, which the projection turns into its bias.
                window = attention.qkv.bias.repeat(size, size, 1)
                window[:height, :width] = inside
            attended[place] = _attend(window, attention.num_attention_heads, offsets[0][:height], offsets[1][:width])
    return attended


def _attend(window: Any, heads: int, down: Any, across: Any) -> Any:
    """For the window's top left corner, which has as many rows as `down` and as many columns as `across`."""
    import torch

    size, height, width = len(window), len(down), len(across)
    queries, keys, values = window.unflatten(2, (3, heads, -1)).permute(2, 3, 0, 1, 4).contiguous()
    queries = queries[:, :height, :width]
    by_row = torch.einsum("nhwc,hkc->nhwk", queries, down).flatten(1, 2)[..., None].contiguous()
    by_column = torch.einsum("nhwc,wkc->nhwk", queries, across).flatten(1, 2)[..., None, :].contiguous()
    queries, keys, values = (each.flatten(1, 2) for each in (queries, keys, values))
    # All positional biases of a global layer would take 800 MB.
    together = heads if height * width <= QUERIES else 1
    bias, result = window.new_empty(together, min(height * width, QUERIES), size, size), torch.empty_like(queries)
    for head in range(0, heads, together):
        for start in range(0, height * width, QUERIES):
            part = slice(head, head + together), slice(start, start + QUERIES)
            mask = torch.add(by_row[part], by_column[part], out=bias[:, : height * width - start]).flatten(2)
            result[part] = torch.nn.functional.scaled_dot_product_attention(
                queries[part][None], keys[part[0]][None], values[part[0]][None], mask[None]
            )[0]
    return result.transpose(0, 1).reshape(height, width, -1)
