"""What makes a function a command: discovery, common options, help, logging and exit codes."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from typing import Any

import click

from hmmgenome.cli.messages import EXPECTED_ERRORS, explain, logging_to_stderr
from hmmgenome.core.errors import OptionError
from hmmgenome.core.threads import available_cores

MAX_THREADS = 1024


class LazyGroup(click.Group):
    """A group whose commands are the modules of a package, imported when needed."""

    def __init__(self, *, package: str, **settings: Any) -> None:
        super().__init__(**settings)
        self._package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        folders = importlib.import_module(self._package).__path__
        return sorted(module.name for module in pkgutil.iter_modules(folders))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return getattr(importlib.import_module(f"{self._package}.{cmd_name}"), cmd_name)


class SeveralValues(click.Option):
    """An option that takes every word up to the next option, as in `--models a b c`."""

    def __init__(self, *names: Any, **settings: Any) -> None:
        settings["multiple"] = True
        super().__init__(*names, **settings)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {flag for p in self.params if isinstance(p, SeveralValues) for flag in p.opts}
        words: list[str] = []
        flag = ""
        for word in args:
            if word.startswith("-"):
                flag = word.partition("=")[0]
            elif flag in flags and words[-1] != flag:
                words.append(flag)
            words.append(word)
        return super().parse_args(ctx, words)

    def invoke(self, ctx: click.Context) -> None:
        assert self.callback is not None
        threads = ctx.params.pop("threads") or available_cores()
        if "threads" in inspect.signature(self.callback).parameters:
            ctx.params["threads"] = threads
        with logging_to_stderr(quiet=ctx.params.pop("quiet")):
            try:
                super().invoke(ctx)
            except BrokenPipeError:
                raise  # click ends quietly when the reader has gone.
            except OptionError as error:
                raise click.UsageError(str(error), ctx) from error
            except EXPECTED_ERRORS as error:
                raise click.ClickException(explain(error)) from error


def command(*examples: str) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command with `--threads` and `--quiet`. It is given `threads` if it has a use."""

    def decorate(function: Callable[..., None]) -> click.Command:
        result = click.command(function.__name__, _Command, epilog=format_examples(*examples))(
            function
        )
        result.params += [
            click.Option(
                ["--threads"],
                type=click.IntRange(1, MAX_THREADS),
                metavar="N",
                help="Threads to use; by default, the cores available.",
            ),
            click.Option(["-q", "--quiet"], is_flag=True, help="Show only warnings and errors."),
        ]
        return result

    return decorate


def format_examples(*examples: str) -> str:
    return "\n  ".join(["\b\nExamples:", *examples])  # click leaves a block after \b unwrapped.
