"""What turns lowered IR into code for another compiler."""
