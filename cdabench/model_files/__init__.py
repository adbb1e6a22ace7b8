"""Models as users name them: installed ones, Python files, and programs in any language."""
