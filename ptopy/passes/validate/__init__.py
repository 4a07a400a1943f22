"""Rules on where a value may flow, which no single op's verifier can check."""
