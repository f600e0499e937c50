"""Every experiment of the SAC-IDHP paper, from untrained networks to one report."""
