"""The log pane: both sides' lines locked in time, with folding, search and bookmarks."""
