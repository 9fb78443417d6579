"""An argument of calculus as a text that a referee can follow."""
