"""Pages that show a run's results, and a server for those too large to embed."""
