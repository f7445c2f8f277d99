"""Finding who speaks each turn, by program or from corpora that people have labelled."""
