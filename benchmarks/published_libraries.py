"""Published libraries, sampled as they are installed: pytest benchmarks/published_libraries.py"""

import math

import pytest

import verify


def verdict(sampler, inputs, eps=1, samples=30_000, **options):
    options |= {"samples": samples, "trace": False, "eps_tolerance": 0.5, "delta_tolerance": 0.01}
    return verify.audit(sampler, inputs=inputs, eps=eps, **options).verdict


@pytest.fixture
def oracles():
    return pytest.importorskip("pure_ldp.frequency_oracles")


def test_the_rappor_client_of_pure_ldp_is_refuted(oracles):
    hashes = oracles.RAPPORServer(0.5, 16, 1, 4, num_of_cohorts=1).get_hash_funcs()
    client = oracles.RAPPORClient(0.5, 16, hashes, 1)
    eps = client.convert_f_to_eps(0.5, 1)
    result = verify.audit(client.privatise, inputs=range(1, 5), eps=eps, trace=False)
    assert (result.verdict, result.event.hits[1]) == ("refuted", 0)
    assert result.samples < 5000
    assert result.delta <= 0.75


def test_the_correct_clients_of_pure_ldp_are_supported(oracles):
    assert verdict(oracles.DEClient(1, 3).privatise, [1, 2, 3]) == "supported"
    assert verdict(oracles.UEClient(1, 3, use_oue=True).privatise, [1, 2, 3]) == "supported"
    assert verdict(oracles.DEClient(1.5, 3).privatise, [1, 2, 3]) == "refuted"


def test_local_hashing_needs_a_projection(oracles):
    xxhash, client = pytest.importorskip("xxhash"), oracles.LHClient(1, 2)

    def matches(report):
        value, seed = report
        return [int(value) == xxhash.xxh32(str(i), seed=seed).intdigest() % 2 for i in range(2)]

    assert verdict(client.privatise, [1, 2], samples=5000) == "undecided"
    assert verdict(client.privatise, [1, 2], project=matches) == "supported"
    assert verdict(client.privatise, [1, 2], eps=0.7, project=matches) == "refuted"


def test_multi_freq_ldpy():
    grr = pytest.importorskip("multi_freq_ldpy.pure_frequency_oracles.GRR")
    assert verdict(lambda x: grr.GRR_Client(x, 3, 1.0), range(3)) == "supported"
    assert verdict(lambda x: grr.GRR_Client(x, 3, 1.5), range(3)) == "refuted"


def test_the_subset_selection_of_multi_freq_ldpy_leaks_through_its_order():
    """It puts the true value first, which doubles e^eps for subsets of two."""
    client = pytest.importorskip("multi_freq_ldpy.pure_frequency_oracles.SS").SS_Client
    assert verdict(lambda x: client(x, 6, 1.0), range(2)) == "refuted"
    assert verdict(lambda x: sorted(client(x, 6, 1.0).tolist()), range(2)) == "supported"


def test_diffprivlib():
    library = pytest.importorskip("diffprivlib.mechanisms")
    assert verdict(library.Binary(epsilon=1, value0="a", value1="b").randomise, "ab") == "supported"
    geometric = library.GeometricTruncated(epsilon=1, lower=0, upper=2).randomise
    assert verdict(geometric, range(3), neighbours="adjacent") == "supported"
    assert verdict(geometric, range(3)) == "refuted"


def test_opendp():
    dp = pytest.importorskip("opendp.prelude")
    dp.enable_features("contrib")
    measurement = dp.m.make_randomized_response(["a", "b"], math.e / (math.e + 1))
    assert verdict(measurement, "ab", measurement.map(1), samples=8000) == "supported"
    assert verdict(measurement, "ab", 0.5) == "refuted"


def test_what_numba_compiled_is_not_traced():
    grr = pytest.importorskip("multi_freq_ldpy.pure_frequency_oracles.GRR")
    with pytest.raises(verify.InputError, match="compiled code"):
        verify.trace(lambda x: grr.GRR_Client(x, 3, 1.0), range(3))
