"""Everything that ranks stays. `scorer.py` is the contract, and `registry.py` lists the classes that follow it."""
