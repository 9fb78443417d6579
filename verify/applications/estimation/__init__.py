"""Limits on estimation and testing when every user's report is private."""
