"""Refuse an option that is given two values, of which click would keep the last without a word."""

from contextlib import suppress
from copy import copy

import click


class NoRepeatsGroup(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = self.choose_command(ctx, args)
        if command:
            own = command.context_class(command, ctx, name, **command.context_settings)
            if option := _contradicted(own, rest):
                message = f"{option.opts[0]} takes one value, and was given different ones."
                raise click.UsageError(message, own)
        return name, command, rest

    def choose_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        return super().resolve_command(ctx, args)


def _contradicted(ctx: click.Context, args: list[str]) -> click.Option | None:
    """Parse once more, as a twin of the command whose options keep all their values."""
    twin = copy(ctx.command)
    twin.params = [copy(param) for param in twin.params]
    single = [
        param
        for param in twin.params
        if isinstance(param, click.Option) and not (param.is_flag or param.multiple or param.count)
    ]
    for option in single:
        option.multiple = True
    with suppress(click.UsageError):  # which the real parse meets, and words
        given = twin.make_parser(ctx).parse_args(list(args))[0]
        for option in single:
            words = given.get(str(option.name), ())
            values = {option.type(w) if isinstance(w, str) else option.flag_value for w in words}
            if len(values) > 1:
                return option
    return None
