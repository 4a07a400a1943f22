"""Whether two programs do the same: `trials` picks inputs, `behaviour` runs one program, `verdict` judges."""
