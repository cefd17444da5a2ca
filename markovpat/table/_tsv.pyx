"""Format columns as tab-separated text, at a few nanoseconds a number.

A float is scaled to an integer of six digits, which two table look-ups turn into six characters
inside one 64-bit word. Whole words are then stored and the cursor moves by the true length, so the
common cases have no loop and no branch that depends on the digits. The first character is the
word's lowest byte: every platform that we build for is little-endian.

Each ``put_`` function writes at the cursor, may scribble a few bytes further, and returns the new
cursor.
"""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport fabs, pow, rint
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport atoi
from libc.string cimport memcpy

# No number is longer than this, scribbles included.
NUMBER_BYTES = 32


cpdef enum Kind:
    FLOAT
    LOGARITHM  # Written as ten to its power.
    INTEGER
    UNSIGNED
    WORD  # Bytes that fill their width and need no quotes.
    PADDED  # Any bytes, padded with zeros.
    LABEL  # An index into a list of texts.


cdef struct Field:
    Kind kind
    const char* values
    Py_ssize_t width
    const char* text
    const int64_t* text_starts


cdef struct Layout:
    # How six digits are written without an exponent: ``head`` masks them, turning them into the
    # zeros of 0.00ddd where needed, and those after the point are stored again further on.
    uint64_t head
    int point
    int tail_shift
    int tail_start
    int extra_length
    int least_length


cdef enum:
    MAX_EXPONENT = 300  # The tables cover floats within this many powers of ten from 1.
    LEAST_FIXED = -4  # Smaller exponents are written out, as in printf's %g.
    MOST_FIXED = 4
    STEPS = 1024

cdef double powers[2 * MAX_EXPONENT + 1]  # Ten to the power of (index - MAX_EXPONENT).
cdef double step_powers[STEPS + 1]  # Ten to the power of (5 + index / STEPS).
cdef uint32_t triples[1000]  # The three characters of a number.
cdef uint8_t triple_lengths[1000]  # How many of them precede its trailing zeros.
cdef Layout layouts[MOST_FIXED - LEAST_FIXED + 1]


cdef void fill_tables() noexcept:
    cdef int index, exponent, zeros, point
    for index in range(2 * MAX_EXPONENT + 1):
        powers[index] = pow(10, index - MAX_EXPONENT)
    for index in range(STEPS + 1):
        step_powers[index] = pow(10, 5 + <double>index / STEPS)
    for index in range(1000):
        triples[index] = 0x303030 + index // 100 + (index // 10 % 10 << 8) + (index % 10 << 16)
        triple_lengths[index] = (index > 0) + (index % 100 > 0) + (index % 10 > 0)
    for exponent in range(LEAST_FIXED, MOST_FIXED + 1):
        zeros, point = max(-exponent, 0), max(exponent, 0) + 1
        layouts[exponent - LEAST_FIXED] = Layout(
            head=0x303030303030ULL if zeros else 0xFFFFFFFFFFFFULL,
            point=point,
            tail_shift=0 if zeros else 8 * point,
            tail_start=zeros + 1 if zeros else point + 1,
            extra_length=zeros + 1,
            least_length=point + 2,
        )


fill_tables()


cdef inline char* put_bytes(char* cursor, const char* text, Py_ssize_t length) noexcept nogil:
    memcpy(cursor, text, length)
    return cursor + length


cdef inline char* put_small(char* cursor, uint32_t value) noexcept nogil:
    """Write a number below 1000."""
    cdef int zeros = (value < 100) + (value < 10)
    cdef uint32_t characters = triples[value] >> 8 * zeros
    memcpy(cursor, &characters, 4)
    return cursor + 3 - zeros


cdef char* put_unsigned(char* cursor, uint64_t value) noexcept nogil:
    if value < 1000:
        return put_small(cursor, <uint32_t>value)
    cursor = put_unsigned(cursor, value // 1000)
    memcpy(cursor, &triples[value % 1000], 4)
    return cursor + 3


cdef inline char* put_integer(char* cursor, int64_t value) noexcept nogil:
    if value < 0:
        cursor[0] = b"-"
        return put_unsigned(cursor + 1, 0 - <uint64_t>value)
    return put_unsigned(cursor, value)


cdef inline char* put_exponent(char* cursor, int64_t exponent) noexcept nogil:
    cdef uint64_t size = -exponent if exponent < 0 else exponent
    memcpy(cursor, <const char*>(b"e-0" if exponent < 0 else b"e+0"), 4)
    return put_unsigned(cursor + 2 + (size < 10), size)


cdef inline char* put_digits(char* cursor, uint32_t digits, int64_t exponent) noexcept nogil:
    """Write d.ddddd × 10^exponent, without trailing zeros. Rounding may have reached 1000000."""
    if digits == 1000000:
        digits, exponent = 100000, exponent + 1
    cdef uint32_t high = digits // 1000, low = digits - 1000 * high
    cdef uint64_t characters = triples[high] | <uint64_t>triples[low] << 24
    cdef int length = 3 + triple_lengths[low] if low else triple_lengths[high]
    cdef bint fixed = <uint64_t>(exponent - LEAST_FIXED) <= MOST_FIXED - LEAST_FIXED
    cdef Layout layout = layouts[(exponent if fixed else 0) - LEAST_FIXED]
    cdef uint64_t head = characters & layout.head, tail = characters >> layout.tail_shift
    memcpy(cursor, &head, 8)
    memcpy(cursor + layout.tail_start, &tail, 8)
    cursor[layout.point] = b"."
    if fixed:
        return cursor + max(length + layout.extra_length, layout.least_length)
    return put_exponent(cursor + length + (length > 1), exponent)


cdef char* put_tenths(char* cursor, double size) noexcept nogil:
    """Write every digit of a large number, since differences between likelihoods lie there."""
    cdef uint64_t whole = <uint64_t>size
    cdef uint64_t tenths = 10 * whole + <uint64_t>rint(10 * (size - whole))
    cursor = put_unsigned(cursor, tenths // 10)
    cursor[0] = b"."
    return put_small(cursor + 1, tenths % 10)


cdef char* put_rare_float(char* cursor, double size) noexcept nogil:
    """Write what the tables cannot: very large or small numbers, and those near a rounding tie."""
    cdef char text[32]
    cdef int index = 0
    cdef uint32_t digits = 0
    if size > 1.7976931348623157e308:
        return put_bytes(cursor, b"inf", 3)
    if 1e4 <= size < 1e15:
        return put_tenths(cursor, size)
    snprintf(text, 32, "%.5e", size)
    while text[index] != b"e":  # Only the digits are taken, because the point follows the locale.
        if b"0" <= text[index] <= b"9":
            digits = 10 * digits + (text[index] & 15)
        index += 1
    return put_digits(cursor, digits, atoi(text + index + 1))


cdef inline char* put_float(char* cursor, double value) noexcept nogil:
    cdef double size = fabs(value)
    cdef int64_t bits
    if value == 0:
        return put_bytes(cursor, b"0.0", 3)
    if value != value:
        return put_bytes(cursor, b"NaN", 3)
    cursor[0] = b"-"
    cursor += value < 0
    if not 1e-290 < size < 1e4:
        return put_rare_float(cursor, size)
    memcpy(&bits, &size, 8)
    # The binary exponent times log10(2) is the decimal exponent, or one short of it.
    cdef int64_t exponent = ((bits >> 52) - 1023) * 78913 >> 18
    exponent += size >= powers[MAX_EXPONENT + exponent + 1]
    # Twenty bits below the last digit show whether the product's own rounding could matter.
    cdef int64_t scaled = <int64_t>(size * powers[MAX_EXPONENT + 5 - exponent] * 0x100000) + 0x80001
    if scaled & 0xFFFFF <= 1:
        return put_rare_float(cursor, size)
    return put_digits(cursor, <uint32_t>(scaled >> 20), exponent)


cdef inline char* put_power(char* cursor, double logarithm) noexcept nogil:
    """Write ten to a power, which may lie far outside the range of a float."""
    if logarithm == 0:  # As most p- and q-values are, in a large table.
        return put_bytes(cursor, b"1.0", 3)
    if not fabs(logarithm) < 1e15:
        return put_float(cursor, pow(10, logarithm))
    cdef int64_t exponent = <int64_t>logarithm
    exponent -= logarithm < exponent
    cdef double steps = (logarithm - exponent) * STEPS
    cdef int step = <int>steps
    cdef double rest = (steps - step) * (2.302585092994046 / STEPS)
    # The series of exp(rest), whose next term is 1e-12 at most.
    cdef double growth = 1 + rest + rest * rest * (0.5 + rest * (1.0 / 6))
    return put_digits(cursor, <uint32_t>(step_powers[step] * growth + 0.5), exponent)


cdef char* put_quoted(char* cursor, const char* text, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t index
    cursor = put_bytes(cursor, b'"', 1)
    for index in range(length):
        cursor[0] = text[index]
        cursor[1] = b'"'
        cursor += 1 + (text[index] == b'"')
    return put_bytes(cursor, b'"', 1)


cdef inline char* put_text(char* cursor, const char* text, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(length):
        if text[index] in b'\t\n\r"':
            return put_quoted(cursor, text, length)
        cursor[index] = text[index]
    return cursor + length


cdef inline char* put_cell(char* cursor, const Field* field, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t length = field.width
    cdef const char* cell = field.values + row * length
    cdef const int64_t* start
    if field.kind == FLOAT:
        return put_float(cursor, (<const double*>cell)[0])
    if field.kind == LOGARITHM:
        return put_power(cursor, (<const double*>cell)[0])
    if field.kind == INTEGER:
        return put_integer(cursor, (<const int64_t*>cell)[0])
    if field.kind == UNSIGNED:
        return put_unsigned(cursor, (<const uint64_t*>cell)[0])
    if field.kind == WORD:
        if 8 <= length <= 16:  # Two copies of a fixed size need no call.
            memcpy(cursor, cell, 8)
            return put_bytes(cursor + length - 8, cell + length - 8, 8)
        return put_bytes(cursor, cell, length)
    if field.kind == PADDED:
        while length and cell[length - 1] == 0:
            length -= 1
        return put_text(cursor, cell, length)
    start = field.text_starts + (<const int64_t*>cell)[0]
    return put_text(cursor, field.text + start[0], start[1] - start[0])


cdef char* put_rows(
    char* cursor, const Field* fields, Py_ssize_t columns, Py_ssize_t rows
) noexcept nogil:
    cdef Py_ssize_t row, column
    for row in range(rows):
        for column in range(columns):
            cursor = put_bytes(put_cell(cursor, fields + column, row), b"\t", 1)
        cursor = put_bytes(cursor - 1, b"\n", 1)
    return cursor


cdef Field view_field(field) except *:
    """Point into the arrays of a field, which the caller keeps alive."""
    cdef const uint8_t[::1] values = field.values.view("u1")
    cdef const int64_t[::1] starts = field.text_starts
    cdef bytes text = field.text
    return Field(field.kind, <const char*>&values[0], field.values.itemsize, text, &starts[0])


def write_rows(fields, Py_ssize_t rows, uint8_t[::1] output):
    """Fill ``output`` with the rows, and return the number of bytes written."""
    cdef Py_ssize_t column, columns = len(fields)
    cdef char* start = <char*>&output[0]
    cdef char* end
    cdef Field* views = <Field*>PyMem_Malloc(columns * sizeof(Field))
    if views == NULL:
        raise MemoryError
    try:
        for column in range(columns):
            views[column] = view_field(fields[column])
        with nogil:
            end = put_rows(start, views, columns, rows)
    finally:
        PyMem_Free(views)
    return end - start
