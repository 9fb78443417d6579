"""A floor on the output masses, as a cap on each output's likelihood ratio.

Splitting a column does not keep a floor, but it can keep what the floor implies. If every output
has mass at least lam under KQ, then p - g q <= E_g(KP || KQ) caps p / q at g + E_g(KP || KQ) / lam.
For g = 1 that divergence is at most TV(P, Q). Under LDP, for g = e^eps, it is at most
delta E_g(P || Q), by the two-point theorem. The caps are two more planes through the cones of
columns, and they meet only where p = q = 0. So the new extreme rays are the old ones within the
caps, and points where a segment between two rays of one cone crosses a cap.
"""

from collections.abc import Iterator, Sequence

from verify.arithmetic import Number, maximum, minimum
from verify.model.channels import dot, mix
from verify.model.divergences import hockey_stick, total_variation
from verify.privacy.cones.ray import Ray
from verify.reductions.columns import RayFamily

LEMMAS = {
    "capped-ratio": "A floor on the masses of the outputs caps their likelihood ratios, and a "
    "column within the caps splits into shapes within them."
}


def capped(family: RayFamily, least: Sequence[Number], a: Number) -> RayFamily:
    """The family within the caps, for the least masses of KP and KQ. `a` is e^eps."""
    planes, masses = [], family.pair[:2]
    for floor, (first, second) in zip(least, (masses[::-1], masses), strict=True):
        if floor > 0:
            by_privacy = a + family.delta * hockey_stick(a, first, second) / floor
            cap = minimum(1 + total_variation(first, second) / floor, by_privacy)
            normal = [p - cap * q for p, q in zip(first, second, strict=True)]
            planes.append([dot(normal, ray.entries) for ray in family.rays])
    inside = [ray for i, ray in enumerate(family.rays) if all(h[i] <= 0 for h in planes)]
    crossings = [ray for i, h in enumerate(planes) for ray in _crossings(family.rays, h, i + 1)]
    return family._replace(rays=inside + crossings)


def _crossings(rays: Sequence[Ray], heights: Sequence[Number], cap: int) -> Iterator[Ray]:
    within = [(ray, height) for ray, height in zip(rays, heights, strict=True) if height < 0]
    for outer, over in zip(rays, heights, strict=True):
        for inner, under in within if over > 0 else ():
            if inner.slack.isdisjoint(outer.excess) and outer.slack.isdisjoint(inner.excess):
                name = f"{outer.name} towards {inner.name[1:]} at cap {cap}"
                yield _between(name, under / (under - over), outer, inner)


def _between(name: str, part: Number, outer: Ray, inner: Ray) -> Ray:
    entries = mix(part, outer.entries, inner.entries)
    scale = 1 / maximum(*entries)
    excess = {
        rows: scale * (part * outer.excess.get(rows, 0) + (1 - part) * inner.excess.get(rows, 0))
        for rows in outer.excess.keys() | inner.excess.keys()
    }
    return Ray(len(entries), 0, [(scale * k, (x,)) for x, k in enumerate(entries)], name, excess)
