import ptopy.testing

ptopy.testing.configure_lit(config)  # noqa: F821
