"""Solr as a back end: reaching a core, making one, feeding it and searching it."""
