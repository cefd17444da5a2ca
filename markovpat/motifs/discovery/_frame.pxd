from markovpat.motifs.discovery._profile cimport Profile
from markovpat.motifs.discovery._windows cimport Site, Windows


cdef struct Span:
    int offset, width  # The offset is from the present first column, and may be negative.
    double gain


cdef class Frame:
    cdef Windows windows
    cdef Profile profile
    cdef int width, margin
    cdef double[:, ::1] counts
    cdef double[::1] costs, missing, gains

    cdef void clear(self, int width, int margin) noexcept nogil
    cdef void add(self, Site site, double weight) noexcept nogil
    cdef void load(self, int offset, int width, bint tied) noexcept nogil
    cdef bint holds_every_site(self, int offset) noexcept nogil
    cdef void weigh_columns(self) noexcept nogil
    cdef double gain(self, int offset, bint tied) noexcept nogil
    cdef Span best_span(self, int shortest, int longest) noexcept nogil
    cdef Span best_palindrome(self, int shortest, int longest, int drift) noexcept nogil
    cdef double _own_gain(self, int column) noexcept nogil
    cdef double _pair_gain(self, int left, int right) noexcept nogil


cdef inline Site moved(Site site, int width, int offset, int new_width) noexcept nogil:
    """Where a site lies once its motif starts ``offset`` columns later, with a new width."""
    site.position += width - new_width - offset if site.reverse else offset
    return site
