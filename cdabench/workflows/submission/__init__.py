"""Taking a result to the boards: an author writes a folder, and a maintainer accepts it."""
