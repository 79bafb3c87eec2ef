"""The library's importer: where machine code would go wrong, the same results come from bytecode."""

import pytest

import id3
from id3host import shipped
from id3host.board import deploy, library, open_board

PENGUINS = shipped.datasets()["penguins"]
TRAIN = """
import id3
for algorithm in ("auto", "forest"):
    print(id3.train(id3.read_csv({path!r}), algorithm=algorithm).to_bytes().hex())
"""
# MicroPython gives machine code a type of its own. The core is left out, as it may come before the importer.
COUNT_KERNELS = """
import sys
@micropython.viper
def kernel():
    pass
modules = [module for name, module in sys.modules.items() if name.startswith("id3.") and name != "id3.tree"]
print(sum(type(each) is type(kernel) for module in modules for each in module.__dict__.values()))
"""


@pytest.fixture(scope="module")
def models():
    table = id3.read_csv(str(PENGUINS))
    return [id3.train(table, algorithm=algorithm).to_bytes().hex() for algorithm in ("auto", "forest")]


def test_source_is_bytecode_on_firmware_whose_viper_is_faulty(ports, models, tmp_path):
    script = TRAIN.format(path=str(PENGUINS)) + COUNT_KERNELS
    *learned, kernels = ports("armhf").run(script, tmp_path, first=[shipped.LIBRARY.parent]).split()
    assert (learned, kernels) == (models, "0")


@pytest.mark.parametrize("name", ["i386", "armhf"])
def test_a_deployed_library_is_machine_code_there(ports, models, tmp_path, name):
    *learned, kernels = ports(name).run(TRAIN.format(path=str(PENGUINS)) + COUNT_KERNELS, tmp_path).split()
    assert learned == models and int(kernels) > 0


def test_a_program_may_change_folder_and_list_the_root(ports, models):
    script = "import os, sys; sys.path.insert(0, ''); import id3; os.chdir('/'); print(os.listdir('/.id3'))"
    printed = ports("armhf").run(script + TRAIN.format(path=str(PENGUINS)), shipped.LIBRARY.parent)
    assert printed.split() == ["[]", *models]


@pytest.mark.parametrize(
    "rooms", [[True], [False], [True, False], [False, True], [True, False, False]], ids=str
)
def test_an_esp32_may_have_room_for_any_part_of_the_machine_code(models, tmp_path, monkeypatch, rooms):
    monkeypatch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path / "board.img"))
    script, printed = tmp_path / "script.py", []
    answer = f"import id3.importer\nid3.importer.has_room = lambda _, rooms={rooms * 99}: rooms.pop()"
    script.write_text(answer + TRAIN.format(path="rows.csv") + COUNT_KERNELS)
    with open_board("virtual") as board:
        monkeypatch.setattr(library, "_WITH_SPARES", [board.target.architecture])
        deploy(board)
        board.upload(PENGUINS.read_bytes(), "rows.csv")
        board.run(script, printed.append)
    *learned, kernels = "".join(printed).split()
    assert learned == models and (int(kernels) > 0) == any(rooms)


def test_an_absent_module_is_an_import_error(ports, tmp_path):
    script = "try:\n import id3.data.absent\nexcept ImportError:\n import id3; print(hasattr(id3, 'absent'))"
    assert ports("i386").run(script, tmp_path) == "False\n"
