"""What each op does, in modules that mirror the families of the dialects."""
