"""From the paths of a trace to a law whose privacy can be decided."""
