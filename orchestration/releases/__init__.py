"""Publishing, keeping, restoring and freezing releases."""
