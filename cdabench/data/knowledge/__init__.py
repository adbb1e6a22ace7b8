"""What is known of host genes apart from circRNAs: their diseases, tissues and tumours."""

KNOWLEDGE = (
    "organs",
    "disgenet_2016",
    "disgenet_organ_2016",
    "gtex_2015",
    "archs4_2020",
    "tcga_2019",
)
"""The inputs that are made from it. Each name holds the source and its year."""
