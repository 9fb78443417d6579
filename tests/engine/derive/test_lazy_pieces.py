"""The pieces are described apart from the formula and its proof."""

import verify
from verify.results import conditions


def test_a_formula_stands_when_its_regions_are_too_many_to_describe(monkeypatch):
    monkeypatch.setattr(conditions, "_MOST_CLAUSES", 0)
    found = verify.derive("eta(gamma, K)", "ldp(eps, delta)")
    assert (found.verdict, found.tight) == ("proved", True)
    assert "could not be described: too many regions" in repr(found)
    assert found.to_dict()["pieces"] == []
