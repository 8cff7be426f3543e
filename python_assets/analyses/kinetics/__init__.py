"""Each marker at baseline and at a later time."""
