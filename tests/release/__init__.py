"""What earlier releases did, which every later one must still do."""
