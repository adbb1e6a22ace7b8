"""The report of a suite: its grids as a paper's tables, with the paper's figures beside ours."""
