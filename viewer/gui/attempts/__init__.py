"""Stepping through a job's attempts, and comparing two of them."""
