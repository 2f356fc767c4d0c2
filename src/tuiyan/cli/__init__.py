"""The command line: `tuiyan CHAPTER TASK …`. Everything that it knows of a task comes from the lesson's signature."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from tuiyan.core.errors import InputError
from tuiyan.core.language import default_language, say, translate

ANSWERED, BAD_INPUT, AT_LIMIT, INTERRUPTED = 0, 2, 3, 130


def run() -> NoReturn:
    status = main()
    gc.freeze()  # Or leaving would take a fifth of the time, in looking for cycles among the libraries' objects.
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    language = default_language()
    try:
        from tuiyan.cli import commands, output

        output.prepare_streams()
        language, arguments = commands.take_language(arguments, language)
        at_limit = commands.dispatch(arguments, language)
        sys.stdout.flush()
        return AT_LIMIT if at_limit else ANSWERED
    except InputError as error:
        output.complain(error.message, language)
        return BAD_INPUT
    except MemoryError:
        output.complain(say("The machine ran out of memory."), language)
        return AT_LIMIT
    except KeyboardInterrupt:
        print(translate(say("Stopped."), language), file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # As under `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ANSWERED
