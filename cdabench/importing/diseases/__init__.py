"""Disease names and semantics. MeSH 2022 is courtesy of the US National Library of Medicine."""
