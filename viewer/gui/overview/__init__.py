"""The lists that lead to the trouble: jobs, causes, hosts and bookmarks."""
