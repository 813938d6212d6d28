"""Small scripted pages for the simulator to serve, and what the tests ask of a rendered one."""

import shutil
import time

import psutil

from tests.harness import ok

CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
TEXT = "The gearbox was opened, cleaned and filled with fresh oil before noon."


def scripted(script, body=""):
    return f"<!doctype html><title>Gearbox</title><body>{body}<script>{script}</script>"


def show(expression):
    """A statement that puts a script's value on the page."""
    return f"document.body.appendChild(document.createElement('p')).textContent = {expression};"


GOOD = scripted(show(repr(TEXT)))


def render(gateway, url, **body):
    return gateway.fetch(url, model="browser", **body)


def text_of(response):
    return ok(response)["content"]["text"]


def warnings_of(response):
    return " ".join(each["message"] for each in ok(response)["warnings"])


def browser_processes(parent=None):
    """Every process of the browsers that a process's gateways have started."""
    started = [each for each in psutil.Process(parent).children() if "/scoutgate-" in command_of(each)]
    return [each for first in started for each in (first, *first.children(recursive=True))]


def command_of(process):
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def assert_ended(processes):
    for process in processes:
        for _ in range(600):
            try:
                if process.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.05)
            except psutil.NoSuchProcess:
                break
        else:
            raise AssertionError(f"{process} was left behind")
