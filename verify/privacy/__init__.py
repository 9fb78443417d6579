"""The privacy classes: what each one says, and what the reductions may conclude from it."""
