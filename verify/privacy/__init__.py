"""The privacy classes, one module for each."""
