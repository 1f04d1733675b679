"""What each file was taken for, and how each host's clock was set."""
