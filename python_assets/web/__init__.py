"""What every web server of sepsimart shares: one loopback port, behind a token."""
