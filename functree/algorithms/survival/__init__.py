"""Trees for censored times."""
