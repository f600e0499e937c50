"""Reproductions of papers, a package each, with the same modules.

`paper` holds what was published, `plan` what is to be run, `experiments` the jobs, and `results` what they
measured. `tables`, `figures` and `page` present that, and `run.reproduce` does it all.
"""
