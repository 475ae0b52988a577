"""Instances, schedules and saved documents in files."""
