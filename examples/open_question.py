"""Is the KL bound of Nuradha, George and Hirche (arXiv 2601.16845) tight for delta > 0?"""

import verify

# Corollary 3, with d for the delta of its second and third terms.
BOUND = """eps*(e^eps - 1 + 2*delta)/(e^eps + 1)*tau - eps*(1 + e^-eps)*d
  + lam*((e^eps + d/lam - 1)*log(e^eps + d/lam) + (1 - e^eps + d/(lam*e^eps))*eps)"""
GIVEN = ["ldp(eps, delta)", "minp(KP) >= lam", "minp(KQ) >= lam", "TV(P, Q) <= tau"]


def row(tau, eps=1, delta=0.1, lam=0.1):
    values = {"eps": eps, "delta": delta, "lam": lam, "tau": tau}
    worst = verify.worst_case("KL(KP, KQ)", GIVEN, seconds=0.1, **values)
    sharper, paper = (verify.worst_case(BOUND, d=d, **values) for d in ("delta*tau", "delta"))
    figures = (worst.lower, worst.upper, sharper, paper)
    return f"| {tau} | " + " | ".join(f"{float(figure):.4f}" for figure in figures) + " |"


if __name__ == "__main__":
    print("| τ | Attained | Upper bound | With δτ | Corollary 3 |\n|---|---|---|---|---|")
    for tau in (0.1, 0.25, 0.5, 0.75, 0.9, 1):
        print(row(tau))
