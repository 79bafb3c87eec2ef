"""The demo runner."""

from click.testing import CliRunner

from id3host.board import open_board
from id3host.demo import main


def test_a_script_gets_the_datasets_it_names_and_spares_the_users_own(tmp_path):
    script = tmp_path / "count.py"
    files = 'sorted(name for name in os.listdir() if not name.startswith("id3_"))'  # not the agent's own
    script.write_text(f'import id3, os\nprint(id3.read_csv("iris.csv").row_count, {files})\n')
    with open_board("virtual") as board:
        board.upload(b"my own flowers", "/iris.csv")
    assert CliRunner().invoke(main, [str(script)]).stdout == "150 ['count.py', 'iris.csv']\n"
    with open_board("virtual") as board:
        assert board.download("/iris.csv") == b"my own flowers"
        board.remove("/iris.csv")


def test_a_failing_script_is_one_sentence(tmp_path):
    script = tmp_path / "wrong.py"
    script.write_text("print('before')\nraise ValueError('no such sensor')\n")
    result = CliRunner().invoke(main, [str(script)])
    assert (result.exit_code, result.stdout) == (1, "before\n")
    assert result.stderr.endswith("\nid3: wrong.py, line 2: no such sensor\n")


def test_an_unknown_demo_lists_the_others():
    result = CliRunner().invoke(main, ["absent"])
    assert result.exit_code == 1
    assert "there is no demo named absent; choose from " in result.stderr
