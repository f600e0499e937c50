"""Starting, watching and ending the processes that nodes run in."""
