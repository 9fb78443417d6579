"""Privacy tests that a library's maintainer can copy. Here the library is pure-ldp."""

import pytest
from pure_ldp.frequency_oracles import DEClient, RAPPORClient, RAPPORServer, UEClient

from verify.testing import assert_private


@pytest.mark.parametrize("eps", [0.5, 2])
def test_direct_encoding(eps):
    assert_private(DEClient(eps, 4).privatise, eps, inputs=[1, 2, 3, 4])


def test_unary_encoding():
    assert_private(UEClient(1, 3).privatise, 1, inputs=[1, 2, 3])


@pytest.mark.xfail(raises=AssertionError, strict=True, reason="1.2.0 never clears a set bit")
def test_rappor():
    hashes = RAPPORServer(0.5, 8, 1, 4, num_of_cohorts=1).get_hash_funcs()
    client = RAPPORClient(0.5, 8, hashes, 1)
    assert_private(client.privatise, client.convert_f_to_eps(0.5, 1), inputs=[1, 2, 3, 4])
