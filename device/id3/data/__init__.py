"""From text or rows to a table of bins, in RAM or on flash."""
