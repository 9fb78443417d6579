"""False and true conjectures, in the catalogue's format."""
