"""Makes the shareable form of a release, which may leave the hospital, and records each form that was given out."""
