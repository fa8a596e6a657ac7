"""LLVM's compiler for OpenCL C, as comgr offers it."""

from contextlib import ExitStack
from ctypes import c_bool, c_char_p, c_size_t, c_uint64

from ..comgr import TRIPLE, Comgr
from ..errors import Refusal
from ..targets import TargetId

_SOURCE, _LOG = 0x1, 0x5
_OPENCL_1_2 = 1
# To bitcode, to an object file, to a code object. By major version.
_ACTIONS = {2: (0x2, 0x6, 0x9), 3: (0x2, 0x4, 0x7)}


class Compiler(Comgr):
    def __init__(self, target: TargetId) -> None:
        super().__init__(target.processor)
        self._target = target

    def compile(self, source: bytes, options: list[str]) -> bytes:
        """The code object."""
        with ExitStack() as stack:
            file = stack.enter_context(self._data(_SOURCE, source))
            self._call("set_data_name", file, b"kernel.cl")
            inputs = stack.enter_context(self._handle("data_set"))
            self._call("data_set_add", inputs, file)
            for kind, flags in zip(_ACTIONS[self._major], (options, options, []), strict=True):
                outputs = stack.enter_context(self._handle("data_set"))
                self._act(kind, flags, inputs, outputs)
                inputs = outputs
            return self._output(inputs, 0)

    def _act(self, kind: int, flags: list[str], inputs: c_uint64, outputs: c_uint64) -> None:
        with self._handle("action_info") as action:
            self._call("action_info_set_isa_name", action, f"{TRIPLE}{self._target}".encode())
            self._call("action_info_set_language", action, _OPENCL_1_2)
            self._call("action_info_set_logging", action, c_bool(True))
            listed = (c_char_p * len(flags))(*map(str.encode, flags))
            self._call("action_info_set_option_list", action, listed, c_size_t(len(flags)))
            if self._library.amd_comgr_do_action(kind, action, inputs, outputs):
                log = self._output(outputs, 0, _LOG).decode(errors="replace")
                raise Refusal(f"comgr cannot compile the replacement for {self._target}:\n{log}")
