"""The compiled simulator of the dynamic job shop."""
