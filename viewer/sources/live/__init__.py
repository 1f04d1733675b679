"""Logs of a pool that is still running: fetching them, finding this machine's, following them as they grow."""
