"""What stands in for the random generators while a function is traced."""
