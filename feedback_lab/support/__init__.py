"""What every layer uses: reading files and values, loading users' code, digests and text."""
