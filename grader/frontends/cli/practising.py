"""`grade practice`: start the practice page's server, and open it in the browser."""

import os
import socket
import threading
from pathlib import Path

import click

from grader.formats.escaping import one_line
from grader.frontends.cli import common
from grader.frontends.practice.address import USUAL_PORT, Address, folder_id, listen

# The modules that the `practice` extra installs.
_EXTRA = ("nicegui", "fastapi", "uvicorn", "latex2mathml", "mdit_py_plugins")


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"Unless given: this folder's last port, at first {USUAL_PORT}, or else a free one.",
)
@click.option("--no-browser", is_flag=True, help="Print the address, and open nothing.")
@common.pack_option
def practice(port: int | None, no_browser: bool, pack: Path | None) -> None:
    """Practise in the browser. Drafts are SLUG.py files in this folder."""
    common.require_extra("practice", *_EXTRA)

    import webbrowser

    from grader.judge import Judge
    from grader.pack import Pack

    place = folder_id(Path.cwd(), Pack(pack).root)
    file = Path(click.get_app_dir("tensorgrade"), "practice", f"{place}.json")
    _require_only_server(file)
    listener, address = _listen(port, file)
    with listener, Judge(pack, sandbox="auto") as judge:
        # This slow import is made here, so that it overlaps the fork server's import of torch.
        from grader.frontends.practice.server import Server

        # Read the whole pack, so that any fault is reported in full before the page starts.
        for slug in judge.pack.slugs:
            judge.pack.problem(slug)
        judge.pack.tracks()
        server = Server(judge, Path.cwd(), address, file.with_suffix(".saved"))
        click.echo(f"Practise at {address.origin}{address.home}")
        click.echo(one_line(f"Drafts are saved in {Path.cwd()}. Ctrl-C stops the page."))
        if not no_browser:  # This needs a thread, as opening some browsers blocks until they close.
            threading.Thread(target=webbrowser.open, args=[server.entrance], daemon=True).start()
        server.run([listener])


def _require_only_server(file: Path) -> None:
    """Hold a lock beside the address's file until the command ends, or exit if another holds it."""
    from filelock import FileLock, Timeout

    context = click.get_current_context()
    try:
        context.with_resource(FileLock(file.with_suffix(".lock"), blocking=False))
    except Timeout:
        running = Address.recall(file)
        where = f"at {running.origin}{running.home}" if running else "in this folder"
        click.echo(f"Already running {where}")
        context.exit()
    except OSError:  # The address cannot be saved there either, and `_listen` says so.
        return


def _listen(port: int | None, file: Path) -> tuple[socket.socket, Address]:
    """Listen at the address that this folder last had, if possible, and save the address used.

    Keeping the address lets open tabs reconnect, and reach the text that the browser has stored.

    port: the one that the user asked for, if any.
    file: where the folder's address is kept.
    """
    last = Address.recall(file)
    try:
        listener, address = listen(port, last)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise click.UsageError(f"Cannot listen on port {port}: {cause}.") from None
    if last and address.port != last.port:
        _warn(
            f"This folder was last served on port {last.port}. Text that a tab could not save is "
            f"still in the browser: to get it, start with --port {last.port} once that is free."
        )
    try:
        address.remember(file)
    except OSError as error:
        _warn(f"{file} cannot be written ({error.strerror}). A restart will change the address.")
    return listener, address


def _warn(message: str) -> None:
    click.echo(one_line(message), err=True)


COMMANDS = [practice]
