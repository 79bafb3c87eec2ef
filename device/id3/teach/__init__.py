"""A board that is taught one reading at a time."""
