"""Validate a theorem: prove it for all parameters, see it attained, and keep the certificate."""

import verify

THEOREM = """E(gamma, KP, KQ) <= max(
    ((e^eps + 2*delta - 1)*E(gamma, P, Q) - (gamma - 1)*(1 - delta)) / (e^eps + 1),
    delta*E(gamma, P, Q))"""

result = verify.check(THEOREM, given=["ldp(eps, delta)"])
print(result)
assert (result.verdict, result.tight) == ("proved", True)

# The worst case is computed without the closed form. Two mechanisms share the curve.
for t in ("1/4", "3/5"):
    worst = verify.worst_case("F(5/2, t, K)", given=["ldp(log(6), 1/100)"], t=t)
    print(f"t = {t}: {worst.exact}, attained by {worst.witness.name}")

result.save("theorem-1.json")
assert verify.recheck("theorem-1.json").valid
