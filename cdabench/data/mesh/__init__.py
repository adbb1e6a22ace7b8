"""Disease semantics from MeSH 2022, courtesy of the US National Library of Medicine."""
