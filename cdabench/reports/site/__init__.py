"""Static sites that open from a folder or any web server, and request nothing from elsewhere."""
