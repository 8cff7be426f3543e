"""Every run of a study, whether or not it published: the record of it, and telling people."""
