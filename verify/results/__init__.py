"""What users get back: results as objects, as JSON and as text. There is no mathematics here."""
