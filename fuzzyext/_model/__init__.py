"""The values that pass between the public calls and either back end."""
