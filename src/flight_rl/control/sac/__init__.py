"""SAC's frozen policies in flight, and their wirings."""
