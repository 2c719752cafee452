"""Follows docs/tutorial.md as a reader would: saves its files and types its commands, in order."""

import os
import re
import subprocess

from program import PROGRAM, ROOT

PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
# A fenced block, with the name of its file if the text before it says "Save this as `NAME`:".
BLOCK = re.compile(
    r"(?:Save this as `([^`]+)`:\s+)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL
)
# A command, its output, and its exit status if the page shows one with `echo $?`.
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.MULTILINE)


def pattern(shown):
    """Matches the output that the page shows, where a line of `...` stands for any lines."""
    lines = shown.splitlines(keepends=True)
    return "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)


def test_the_tutorial_prints_what_it_promises_and_ends_with_a_passing_gate(tmp_path):
    game, tools = tmp_path / "game", tmp_path / "bin"
    game.mkdir()
    tools.mkdir()
    (tools / "starbalance").symlink_to(PROGRAM)
    environment = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}

    def type_in(command, status=0):
        done = subprocess.run(
            command,
            shell=True,
            check=False,
            cwd=game,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == status, f"{command}\n{done.stdout}"
        return done.stdout

    typed = []
    for name, language, text in BLOCK.findall(PAGE):
        if name:
            (game / name).write_text(text, encoding="utf-8")
            continue
        assert language == "console", f"a block is neither a file nor commands:\n{text}"
        for command, shown, status in COMMAND.findall(text):
            printed = type_in(command, int(status or 0))
            assert re.fullmatch(pattern(shown), printed), f"{command}\n{printed}"
            typed.append(command)

    assert len(typed) == len(re.findall(r"^\$ (?!echo \$\?)", PAGE, re.MULTILINE)) > 0
    assert (game / "results" / "report.html").is_file()
    # The workflow that the reader copied runs a check that passed above.
    gate = "starbalance check scenarios --rules rules.toml --out balance-report"
    assert gate in typed
    assert gate in (game / ".github" / "workflows" / "balance.yml").read_text(encoding="utf-8")
