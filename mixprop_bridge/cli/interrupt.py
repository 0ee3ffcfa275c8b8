"""Make Ctrl-C prompt even while a learner is busy in compiled code."""

import os
import signal
import socket
import threading
import time

_GRACE_SECONDS = 1.0
_INTERRUPTED = 128 + signal.SIGINT
_SHOW_CURSOR = b"\x1b[?25h\n"


def exit_soon_after_interrupt() -> None:
    """Give KeyboardInterrupt a moment to tidy up, then end the process with all its threads."""
    # Python runs a handler only between the main thread's bytecodes, but writes here at once.
    ends = socket.socketpair()
    ends[1].setblocking(False)
    signal.set_wakeup_fd(ends[1].fileno(), warn_on_full_buffer=False)

    def watch() -> None:
        while signal.SIGINT not in ends[0].recv(64):
            pass
        time.sleep(_GRACE_SECONDS)
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)  # A progress bar may have hidden it.
        os._exit(_INTERRUPTED)

    threading.Thread(target=watch, name="interrupt", daemon=True).start()
