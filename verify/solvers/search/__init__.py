"""The search for counterexamples and for worst cases. Each round has four steps.

* Start: draw matrices of 0s and 1s, point masses, near-equal pairs and masses on a log scale,
  beside the worst cases of the relaxed question.
* Fit: draw the mechanism towards a constant one until it is in its class, the inputs together until
  they are close enough, and both towards uniform until they clear their floors. Extreme starts land
  exactly on the boundary.
* Climb: scale one weight or parameter at a time in floats, also from the fewest copies, and then
  polish with SciPy's SLSQP.
* Continue: climb again in exact arithmetic.
"""
