"""FASTA and FASTQ, parsed and encoded in one pass over chunks of any size.

A table gives each byte either its code or, as a negative number, its role. Runs of letters and
line ends stay in one tight loop; everything else goes through a small state machine that can stop
between any two bytes, except inside a record's name.
"""

from libc.stdint cimport int16_t, int64_t, uint8_t

cpdef enum:
    INVALID = -1
    SKIPPED = -2  # Blanks and position numbers.
    GAP = -3  # Dropped too, but in FASTQ it has a quality value.

cpdef enum:
    NO_FAULT
    BAD_LETTER
    JOINED_HEADER
    BAD_TITLE
    BAD_QUALITY
    LONG_QUALITY
    TRUNCATED

cdef enum:
    BREAK = 255

cdef enum State:
    SEQUENCE
    NAME
    REST_OF_LINE
    QUALITY
    AFTER_QUALITY
    BEFORE_TITLE


cdef class Parser:
    """The state that lasts from one chunk to the next."""

    cdef int16_t table[256]
    cdef bint fastq
    cdef State state, next_state
    cdef uint8_t previous  # The last byte of the chunk before.
    cdef bint line_has_letters
    cdef int64_t unmatched  # Letters of this FASTQ record still owed a quality value.
    cdef readonly int64_t line
    cdef readonly int fault

    cdef const uint8_t* first
    cdef const uint8_t* cursor
    cdef const uint8_t* end
    cdef uint8_t* codes
    cdef uint8_t* names
    cdef int64_t* starts
    cdef readonly Py_ssize_t code_count, name_size, record_count

    def __init__(self, const int16_t[::1] table, bint fastq, int64_t line):
        cdef int byte
        for byte in range(256):
            self.table[byte] = table[byte]
        self.fastq, self.line, self.previous = fastq, line, b"\n"
        self.state = BEFORE_TITLE if fastq else SEQUENCE

    def feed(self, const uint8_t[::1] text, uint8_t[::1] codes, int64_t[::1] starts,
             uint8_t[::1] names):
        """Parse a chunk, and return how many bytes were used: all, but for a fault or a cut name.

        ``codes`` gets the rest of the open record, then a break and the letters of each new one,
        whose place goes to ``starts``, and whose name goes to ``names`` as a line. No chunk gives
        more codes or name bytes than it has bytes, nor more records than half that, rounded up.
        """
        self.first = self.cursor = &text[0]
        self.end = self.first + text.shape[0]
        self.codes, self.starts, self.names = &codes[0], &starts[0], &names[0]
        self.code_count = self.name_size = self.record_count = 0
        with nogil:
            self._parse()
        self.previous = self._before(self.cursor)
        return self.cursor - self.first

    def finish(self):
        """Note a fault if the text may not end here, after a line feed."""
        if self.fastq and self.state != BEFORE_TITLE and (self.state != QUALITY or self.unmatched):
            self.fault = TRUNCATED

    cdef void _parse(self) noexcept nogil:
        while self.cursor < self.end and not self.fault:
            if self.state == SEQUENCE:
                self._read_letters()
                if self.cursor < self.end:
                    self._read_symbol()
            elif self.state == NAME:
                if not self._read_name():
                    return
            elif self.state == REST_OF_LINE:
                self._skip_line()
            elif self.state == QUALITY:
                self._skip_quality()
            elif self.state == AFTER_QUALITY:
                self._end_quality()
            else:
                self._find_title()

    cdef inline uint8_t _before(self, const uint8_t* place) noexcept nogil:
        return (place - 1)[0] if place > self.first else self.previous

    cdef inline void _end_line(self) noexcept nogil:
        """Step over a line feed or a carriage return. The pair counts as one line."""
        self.line += not (self.cursor[0] == b"\n" and self._before(self.cursor) == b"\r")
        self.line_has_letters = False
        self.cursor += 1

    cdef inline void _read_letters(self) noexcept nogil:
        """Encode letters, and the line feeds that directly follow them."""
        cdef const int16_t* table = self.table
        cdef const uint8_t* cursor = self.cursor
        cdef uint8_t* codes = self.codes + self.code_count
        cdef Py_ssize_t run, total = 0, lines = 0
        while True:
            run = _encode_run(table, cursor, self.end - cursor, codes + total)
            cursor += run
            total += run
            if not run or cursor == self.end or cursor[0] != b"\n":
                break
            cursor += 1
            lines += 1
        self.line_has_letters = run > 0 or (self.line_has_letters and not lines)
        self.cursor = cursor
        self.line += lines
        self.code_count += total
        self.unmatched += total

    cdef inline void _read_symbol(self) noexcept nogil:
        """Handle one byte of a sequence that is not a letter."""
        cdef uint8_t byte = self.cursor[0]
        if _ends_line(byte):
            self._end_line()
            return
        if self.table[byte] != INVALID:
            self.unmatched += self.table[byte] == GAP
        elif self.fastq:
            if byte == b"+" and not self.line_has_letters:
                self.state, self.next_state = REST_OF_LINE, QUALITY
            else:
                self.fault = BAD_LETTER
        elif byte == b">":
            self.state = NAME
            if self.line_has_letters:
                self.fault = JOINED_HEADER
        elif byte in b";#!" and (not self.line_has_letters or self._before(self.cursor) <= b" "):
            self.state, self.next_state = REST_OF_LINE, SEQUENCE
        else:
            self.fault = BAD_LETTER
        self.cursor += not self.fault

    cdef inline bint _read_name(self) noexcept nogil:
        """Start a record, unless the chunk ends before its name does."""
        cdef const uint8_t* cursor = self.cursor
        cdef const uint8_t* end = self.end
        cdef uint8_t* name = self.names + self.name_size
        while cursor < end and cursor[0] in b" \t":
            cursor += 1
        self.cursor = cursor
        while cursor < end and cursor[0] > b" ":
            name[0] = cursor[0]
            name += 1
            cursor += 1
        if cursor == end:
            return False
        name[0] = b"\n"
        self.name_size = name + 1 - self.names
        self.codes[self.code_count] = BREAK
        self.code_count += 1
        self.starts[self.record_count] = self.code_count
        self.record_count += 1
        self.cursor, self.unmatched = cursor, 0
        self.state, self.next_state = REST_OF_LINE, SEQUENCE
        return True

    cdef inline void _skip_line(self) noexcept nogil:
        cdef const uint8_t* cursor = self.cursor
        cdef const uint8_t* end = self.end
        while cursor < end and (cursor[0] > b"\r" or not _ends_line(cursor[0])):
            cursor += 1
        self.cursor = cursor
        if cursor < end:
            self._end_line()
            self.state = self.next_state

    cdef inline void _skip_quality(self) noexcept nogil:
        """Pass as many quality values as there were letters: any symbol may start their lines."""
        cdef Py_ssize_t run = _printable_run(
            self.cursor, min(self.unmatched, self.end - self.cursor)
        )
        self.cursor += run
        self.unmatched -= run
        if not self.unmatched:
            self.state = AFTER_QUALITY if run else BEFORE_TITLE
        elif not run:
            self._skip_blank(BAD_QUALITY)

    cdef inline void _end_quality(self) noexcept nogil:
        if _ends_line(self.cursor[0]):
            self.state = BEFORE_TITLE
        self._skip_blank(LONG_QUALITY)

    cdef inline void _find_title(self) noexcept nogil:
        if self.cursor[0] == b"@":
            self.state = NAME
            self.cursor += 1
        else:
            self._skip_blank(BAD_TITLE)

    cdef inline void _skip_blank(self, int fault) noexcept nogil:
        """Step over one blank or line end, and note the fault if it is something else."""
        if _ends_line(self.cursor[0]):
            self._end_line()
        elif self.table[self.cursor[0]] == SKIPPED and not _is_printable(self.cursor[0]):
            self.cursor += 1
        else:
            self.fault = fault


cdef inline bint _ends_line(uint8_t byte) noexcept nogil:
    return byte == b"\n" or byte == b"\r"


cdef inline bint _is_printable(uint8_t byte) noexcept nogil:
    return 33 <= byte <= 126


cdef inline Py_ssize_t _printable_run(const uint8_t* text, Py_ssize_t size) noexcept nogil:
    """How many bytes at the start are printable, looking at no more than 256."""
    cdef Py_ssize_t position
    cdef uint8_t highest = 0
    size = min(size, 256)
    for position in range(size):  # With no early exit, so that compilers vectorise it.
        highest = max(highest, <uint8_t>(text[position] - 33))
    if highest <= 126 - 33:
        return size
    position = 0
    while _is_printable(text[position]):
        position += 1
    return position


cdef inline Py_ssize_t _encode_run(const int16_t* table, const uint8_t* text, Py_ssize_t size,
                                   uint8_t* codes) noexcept nogil:
    """Encode up to the first byte that is not a letter, and return how many there were."""
    cdef Py_ssize_t position
    cdef int16_t code
    for position in range(size):
        code = table[text[position]]
        if code < 0:
            return position
        codes[position] = <uint8_t>code
    return size
