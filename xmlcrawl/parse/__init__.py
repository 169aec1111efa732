"""Bytes in, a Document out. No network, no disk."""
