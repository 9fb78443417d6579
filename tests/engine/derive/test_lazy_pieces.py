"""The pieces are described apart from the formula and its proof."""

import pickle

import verify
from verify.engine.derive import piece
from verify.results import conditions


def test_a_formula_stands_when_its_regions_are_too_many_to_describe(monkeypatch):
    monkeypatch.setattr(conditions, "_MOST_CLAUSES", 0)
    found = verify.derive("eta(gamma, K)", "ldp(eps, delta)")
    assert (found.verdict, found.tight) == ("proved", True)
    assert "could not be described: too many regions" in repr(found)
    assert found.to_dict()["pieces"] == []


def test_a_witness_is_sought_only_when_it_is_asked_for(monkeypatch):
    tried, try_point = [], piece.try_point
    monkeypatch.setattr(piece, "try_point", lambda *args: tried.append(args) or try_point(*args))
    found = verify.derive("eta(gamma, K)", "ldp(eps, delta)")
    assert "attained by" in repr(found)
    assert not tried
    copied = pickle.loads(pickle.dumps(found))
    assert all(x.witness for x in copied.pieces)
    assert [x.to_dict() for x in copied.pieces] == [x.to_dict() for x in found.pieces]
