"""Stop rules: when growth ends, and which candidates are ruled out."""
