"""Galleries that look like real ones, and a float64 scan to check a search of them. PyTorch works on the card if it can."""

import math
from dataclasses import dataclass
from typing import Any

import torch

# PyTorch is not installed where the linters run.
Tensor = Any

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BLOCK_ELEMENTS = 1 << 27


@dataclass(frozen=True)
class Sample:
    gallery: Tensor
    probes: Tensor | None  # With None, the gallery is searched by itself.


def uniform(*shape: int) -> Tensor:
    return torch.rand(shape, device=DEVICE)


def normal(*shape: int) -> Tensor:
    return torch.randn(shape, device=DEVICE)


def draw(rows: Tensor, count: int) -> Tensor:
    return rows[torch.randint(len(rows), (count,), device=DEVICE)]


def normalised(vectors: Tensor) -> Tensor:
    return vectors / vectors.norm(dim=-1, keepdim=True)


def random_bits(count: int, bits: int) -> Tensor:
    return torch.randint(256, (count, bits // 8), dtype=torch.uint8, device=DEVICE)


def pack_bits(flags: Tensor) -> Tensor:
    packed = torch.zeros((len(flags), flags.shape[1] // 8), dtype=torch.uint8, device=DEVICE)
    for place in range(8):
        packed |= flags[:, place::8].to(torch.uint8) << place
    return packed


def fingerprints(count: int) -> Tensor:
    """Like a chemical library: about 45 of 2,048 bits are set, and molecules come in series of about 100.

    A bit's frequency falls as a power of its place. A member loses a tenth of its series' bits, and gains about as many.
    """
    bits, block = 2048, 1 << 16
    frequency = torch.arange(1, bits + 1, device=DEVICE).pow(-0.7)
    frequency = (45 * frequency / frequency.sum()).clamp_max(0.9)
    series = uniform(max(1, count // 100), bits) < frequency

    def members(size: int) -> Tensor:
        inherited = draw(series, size) & (uniform(size, bits) >= 0.1)
        return pack_bits(inherited | (uniform(size, bits) < 0.12 * frequency))

    return torch.cat([members(min(block, count - first)) for first in range(0, count, block)])


def embeddings(records: int, probes: int, dimension: int, typical_cosine: float) -> Sample:
    """Like a language model's: unit vectors around 2,000 topics, whose variance lies mostly in the first dimensions.

    All lean the same way, so that two unrelated ones have about the typical cosine.
    """
    topics, lean = normal(2000, dimension), normalised(normal(dimension))
    deviation = torch.arange(1, dimension + 1, device=DEVICE).pow(-0.35)

    def vectors(count: int) -> Tensor:
        own = normalised(deviation * (draw(topics, count) + normal(count, dimension)))
        return normalised(math.sqrt(1 - typical_cosine) * own + math.sqrt(typical_cosine) * lean)

    return Sample(vectors(records), vectors(probes))


def count_bits(rows: Tensor) -> Tensor:
    pairs = (rows & 0x55) + (rows >> 1 & 0x55)
    nibbles = (pairs & 0x33) + (pairs >> 2 & 0x33)
    return ((nibbles & 0x0F) + (nibbles >> 4)).sum(1).double()


def score_block(records: Tensor, probe: Tensor, metric: str) -> Tensor:
    if metric == "hamming":
        return count_bits(records ^ probe)
    if metric == "tanimoto":
        return count_bits(records & probe) / count_bits(records | probe).clamp_min(1)
    records, probe = records.double(), probe.double()
    if metric == "l2":
        return (records - probe).pow(2).sum(1)
    if metric == "cosine":
        records, probe = normalised(records), normalised(probe)
    return records @ probe


def plain_scores(gallery: Tensor, probe: Tensor, metric: str) -> Tensor:
    """The probe's score with every record, in float64."""
    return torch.cat([score_block(block, probe, metric) for block in gallery.split(BLOCK_ELEMENTS // len(probe))])


def leave_card_free() -> None:
    """PyTorch would otherwise keep the memory of tensors that are gone."""
    torch.cuda.empty_cache()
