"""What the first release did, which every later one must still do."""
