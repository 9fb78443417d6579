"""A remembered normal form is used only where its signs hold."""

import pytest

from verify.checker.calculus.domain import domain_of
from verify.checker.calculus.normal_form import Unsettled
from verify.language.parser import parse_expression, parse_relations


def _simplified(text, *given):
    domain = domain_of([r for h in given for r in parse_relations(h, "hypothesis")], ())
    return domain.simplify(parse_expression(text)).text


def test_each_domain_gets_its_own_normal_form():
    for _ in range(2):
        assert _simplified("abs(w)", "w > 1") == _simplified("abs(w)", "w > 2") == "w"
        assert _simplified("abs(w)", "w < 0") == "-w"
        with pytest.raises(Unsettled):
            _simplified("abs(w)", "w < 1")


def test_a_formula_is_not_defined_because_it_was_elsewhere():
    assert _simplified("w/w", "w > 0") == "1"
    with pytest.raises(Unsettled):
        _simplified("w/w", "w >= 0")
