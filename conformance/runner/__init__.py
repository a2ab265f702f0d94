"""Runs outside test suites on the driver."""
