"""`grade practice`."""

import click

COMMANDS: list[click.Command] = []
