"""Figures, notebook displays and the HTML report. There is no mathematics here."""
