"""The crawler: a driver that alone writes the store, and workers that fetch and parse."""
