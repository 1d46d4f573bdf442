"""The named algorithms, each a few public parts put together."""
