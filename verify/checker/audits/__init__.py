"""The verdict on a privacy claim about one mechanism. Rechecking a claim does not load it."""
