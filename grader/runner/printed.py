"""Split a child's output into what each step printed, keeping the start of each."""

from grader.runner.wire import END_OF_STEP, PRINTED_BYTES


class Printed:
    """The text that a child has printed, by step. Steps are numbered from 0."""

    def __init__(self) -> None:
        self.ended = 0  # steps whose output is complete
        self._texts: dict[int, bytes] = {}
        self._tail = b""  # the last bytes, held back as they may begin an `END_OF_STEP`

    def feed(self, data: bytes, steps_asked: int) -> None:
        """Take in more output. Forged markers cannot end more steps than the judge asked for."""
        *whole, rest = (self._tail + data).split(END_OF_STEP)
        for text in whole:
            if text:
                self._keep(text)
            self.ended = min(self.ended + 1, steps_asked)
        self._tail = rest[-len(END_OF_STEP) :]
        if len(rest) > len(self._tail):
            self._keep(rest[: -len(END_OF_STEP)])

    def forget(self) -> None:
        """Free the text so far. The numbering of steps goes on."""
        self._texts.clear()

    def _keep(self, text: bytes) -> None:
        kept = self._texts.get(self.ended, b"")
        self._texts[self.ended] = kept + text[: PRINTED_BYTES + 1 - len(kept)]

    def of_step(self, step: int) -> str:
        """Return what a step printed, with a note if it was cut short."""
        data = self._texts.get(step, b"") + (self._tail if step == self.ended else b"")
        text = data[:PRINTED_BYTES].decode(errors="replace")
        return text + "\n[the rest is not kept]" if len(data) > PRINTED_BYTES else text
