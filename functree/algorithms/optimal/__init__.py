"""The exact search behind `optimal`: branch and bound over every tree within a depth."""
