"""What the dialects are made with, and ways to read and change any op. All of it is over public xDSL."""
