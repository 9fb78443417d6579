"""A search over mechanisms, inputs, alphabets and parameters. It proposes exact instances."""
