"""Values that depend on draws which have not been made, and the walk over their cases."""
