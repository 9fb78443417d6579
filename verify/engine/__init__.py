"""From text to a result: ask the solvers, and put what they offer to the checker."""
