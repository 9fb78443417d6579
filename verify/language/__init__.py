"""The claim language: text to a Statement, and one evaluator for every kind of number."""
