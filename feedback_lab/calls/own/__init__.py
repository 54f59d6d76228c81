"""The model calls that users' code makes by itself, with its own client. They go through the gateway like ours.

`hook` catches those of httpx clients, and `loopback` those of any other. Both hand them to the attempt's `watch`.
"""
