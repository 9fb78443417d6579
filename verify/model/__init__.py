"""The definitions, each written once: divergences, privacy classes and the objects they read."""
