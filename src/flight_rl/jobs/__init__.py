"""The resumable runner of many independent jobs, on this machine or on Dask."""
