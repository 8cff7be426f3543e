"""The tools that sharing rules are written with: small counts are hidden, and the rest is rounded."""
