"""Experiments: methods × seeds × instance sets."""
