"""Searches that trusted code may consult. It checks each answer, or is right whatever that is."""
