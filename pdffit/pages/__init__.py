"""HTML pages: self-contained, and readable offline."""
