"""Small passes that simplify or complete the IR."""
