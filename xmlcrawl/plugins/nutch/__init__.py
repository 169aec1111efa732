"""The Python side of the Nutch plugin: its installer, and the service that it calls."""

PLUGIN = "parse-xmlcrawl"
PORT = 8764  # XSLParser.java has the same default
