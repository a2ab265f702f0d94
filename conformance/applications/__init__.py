"""Checks that run real applications. Each module takes the name of one check, and fails by raising."""
