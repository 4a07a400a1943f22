"""What each core did when: modelled from a run, or decoded from the records of a traced kernel."""
