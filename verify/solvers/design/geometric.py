"""A good mechanism for a neighbour relation that needs no program, in case time runs out."""

import numpy as np

from verify.model.matrices.entries import Floats
from verify.privacy.cones.pairwise import PairwiseDp
from verify.reductions.design.objectives import Loss
from verify.solvers.design.tangents import weighted_costs


def geometric(loss: Loss, pairs: PairwiseDp) -> Floats:
    """Noise that falls by e^eps an edge, followed by the best guess for each output.

    Where no weights on the outputs make that stochastic, it falls half as fast.
    """
    from scipy.sparse.csgraph import shortest_path

    graph = np.zeros((pairs.inputs,) * 2)
    for edge in pairs.ordered():
        graph[edge] = 1
    steps = shortest_path(graph, unweighted=True)
    noise = np.where(np.isfinite(steps), float(1 / pairs.a) ** steps, 0)
    weights = np.linalg.lstsq(noise, np.ones(pairs.inputs))[0]
    noise = noise * weights if weights.min() >= 0 else np.sqrt(noise)
    noise /= noise.sum(axis=1, keepdims=True)
    weighted = weighted_costs(loss)
    return noise @ np.eye(weighted.shape[1])[(noise.T @ weighted).argmin(axis=1)]
