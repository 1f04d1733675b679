"""From stamps as written to one timeline: years, zones, clocks set back, and each host's offset."""
