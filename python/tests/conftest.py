"""With --tap, pytest reports each case in the form that `meson test` counts."""

import sys

import pytest


class TapReporter:
    def __init__(self):
        self.count = 0

    def pytest_runtest_logreport(self, report):
        if report.passed and report.when != "call":
            return
        self.count += 1
        note = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
        print(f"{'not ok' if report.failed else 'ok'} {self.count} {report.nodeid}{note}", flush=True)
        if report.failed:
            print(report.longreprtext, report.capstderr, sep="\n", file=sys.stderr)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.pytest_runtest_logreport(report)

    def pytest_sessionfinish(self):
        print(f"1..{self.count}")


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="report in TAP; give -p no:terminal too")


def pytest_configure(config):
    if config.getoption("tap", False):
        config.pluginmanager.register(TapReporter())


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
