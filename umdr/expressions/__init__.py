"""The rule language: parse, print and compile."""
