"""The compiled engine. Tests hold each part to its torch twin."""
