"""All that is known about the predecessors, ADAS and ADAS_coding."""
