"""`grade batch` and `grade export`."""

import click

COMMANDS: list[click.Command] = []
