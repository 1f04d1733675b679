"""The interactive timeline."""
