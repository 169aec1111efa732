"""Content-and-structure search: NEXI queries on the elements of a page's XML source."""
