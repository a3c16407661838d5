"""`grade serve` and `grade worker`."""

import click

COMMANDS: list[click.Command] = []
