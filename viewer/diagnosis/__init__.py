"""Attempts and rules to findings."""
