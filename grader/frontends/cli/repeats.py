"""Refuse an option that is given different values, of which click would silently keep the last."""

from contextlib import suppress
from copy import copy

import click


class NoRepeatsGroup(click.Group):
    """A group whose commands refuse different values for an option that takes just one."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = self.choose_command(ctx, args)
        if command:
            command_ctx = command.context_class(command, ctx, name, **command.context_settings)
            if option := _conflicting_option(command_ctx, rest):
                message = f"{option.opts[0]} takes one value, and was given different ones."
                raise click.UsageError(message, command_ctx)
        return name, command, rest

    def choose_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Return the command's name, the command and its arguments. Subclasses override this."""
        return super().resolve_command(ctx, args)


def _conflicting_option(ctx: click.Context, args: list[str]) -> click.Option | None:
    """Return an option that takes one value and was given different ones, or None.

    The arguments are parsed with a copy of the command whose options collect all their values.
    """
    collecting = copy(ctx.command)
    collecting.params = [copy(param) for param in collecting.params]
    single = [
        param
        for param in collecting.params
        if isinstance(param, click.Option) and not (param.is_flag or param.multiple or param.count)
    ]
    for option in single:
        option.multiple = True
    with suppress(click.UsageError):  # The real parse will meet the same error, and report it.
        given = collecting.make_parser(ctx).parse_args(list(args))[0]
        for option in single:
            words = given.get(str(option.name), ())
            # Compare converted values, so that 1 and 01 agree. An option given without its optional
            # value, such as a bare --hint, is parsed as a marker that is not a string.
            values = {option.type(w) if isinstance(w, str) else option.flag_value for w in words}
            if len(values) > 1:
                return option
    return None
