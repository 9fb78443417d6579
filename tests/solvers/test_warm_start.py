"""Under zCDP, the pair problem of each order starts from the optimum of the last."""

import verify
from verify.solvers.pair_problem.exchange import Exchange


def test_a_warm_start_spares_the_simplex_method_and_finds_the_same_optimum(monkeypatch):
    runs, solve = [], Exchange.solve
    monkeypatch.setattr(Exchange, "solve", lambda self: runs.append(self) or solve(self))
    warm = verify.worst_case("Dmax(KP, KQ, 1e-6)", "zcdp(0.3)")
    warm_runs = len(runs)
    monkeypatch.setattr(Exchange, "carried", lambda *arguments: None)
    cold = verify.worst_case("Dmax(KP, KQ, 1e-6)", "zcdp(0.3)")
    assert abs(float(warm) - float(cold)) < 1e-11
    assert warm_runs < len(runs) - warm_runs
