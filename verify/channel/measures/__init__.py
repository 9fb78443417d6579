"""How private one matrix is. Floats with a proven error screen, and survivors are certified."""
