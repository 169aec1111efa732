"""Stylesheets: loading, running and analysing them."""
