"""The encodings in which people's programs save text."""

from charset_normalizer import from_bytes


def encoding_of(content: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252; a UnicodeError for anything else."""
    usual = ["utf_8", "utf_16", "cp1252"]
    # With no text to weigh, the first encoding that decodes everything wins, and nothing rests on a guess of language.
    best = from_bytes(content, cp_isolation=usual, steps=1, chunk_size=1, preemptive_behaviour=False).best()
    if best is None:
        raise UnicodeError
    return best.encoding
