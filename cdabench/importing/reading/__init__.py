"""Reading tables as people save them: lists of pairs, 0/1 matrices and similarities."""
