"""Published libraries, traced as they are installed."""

import math

import pytest

import verify


def measured(sampler, inputs, **options):
    return float(verify.audit(sampler, inputs=inputs, trace=True, **options).epsilon)


def test_pure_ldp():
    oracles = pytest.importorskip("pure_ldp.frequency_oracles")
    hashes = pytest.importorskip("pure_ldp.core").generate_hash_funcs(3, 1024)
    for client in (
        oracles.DEClient(1, 20),
        oracles.UEClient(1, 1000, use_oue=True),
        oracles.CMSClient(1, hashes, 1024),
        oracles.FastLHClient(1, 4, 10, use_olh=True),
    ):
        assert measured(client.privatise, range(1, 5)) == pytest.approx(1)
    cohorts = oracles.RAPPORServer(0.5, 128, 1, 4, num_of_cohorts=1).get_hash_funcs()
    assert measured(oracles.RAPPORClient(0.5, 128, cohorts, 1).privatise, range(1, 5)) == math.inf


def test_diffprivlib():
    library = pytest.importorskip("diffprivlib.mechanisms")
    binary = library.Binary(epsilon=1, value0="a", value1="b")
    geometric = library.GeometricTruncated(epsilon=1, lower=0, upper=3)
    assert measured(binary.randomise, "ab") == pytest.approx(1)
    assert measured(geometric.randomise, range(4), neighbours="adjacent") == pytest.approx(1)
    gaussian = library.GaussianAnalytic(epsilon=1, delta=1e-5, sensitivity=1)
    assert measured(gaussian.randomise, [0.0, 1.0], delta=1e-5, ideal=True) == pytest.approx(1)
