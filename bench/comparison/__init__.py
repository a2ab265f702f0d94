"""Compares the benchmark's figures between platforms."""
