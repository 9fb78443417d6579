"""The parts of the LaTeX printer: symbols, tidy powers, long formulas, and formulas in prose."""
