"""The compiled simulator, its terminals and the expression interpreter."""
