"""Fault identification, allocation, envelope limits and the monitor."""
