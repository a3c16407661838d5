"""The part of the runner that runs in a child, beside the submission. Start with `main.py`.

It imports torch, so the judge never imports it. The fork server does, before it forks.
"""
