"""Design the best private mechanism for a task, or make a convex solver's answer private."""
