"""One module for each class, named by its word. A new class is one new file."""
