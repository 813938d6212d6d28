"""`scoutgate media`: OpenProxy's names for managing connections, searching and fetching."""

import typer

from scoutgate.cli.commands import import_env, providers, search

web = typer.Typer(help="Read pages.", no_args_is_help=True)
web.command()(search.fetch)
app = typer.Typer(help="Manage connections; search and fetch.", no_args_is_help=True)
app.command()(search.search)
app.add_typer(web, name="web")
providers.app.command()(import_env.import_env)
app.add_typer(providers.app, name="providers")
