"""Run the ordinary evaluator and reductions on symbols, and put what remains to z3."""
