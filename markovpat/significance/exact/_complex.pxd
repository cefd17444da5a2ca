"""Complex functions that keep their relative accuracy near zero."""

from libc.math cimport atan2, cos, exp, expm1, fabs, hypot, log, log1p, sin


# Cython's own complex type, as under MSVC: C99's checks every product for infinities.
cdef extern from *:
    """
    #undef CYTHON_CCOMPLEX
    #define CYTHON_CCOMPLEX 0
    """


cdef inline double complex rectangular(double real, double imag) noexcept nogil:
    # Unlike real + 1j * imag, this cannot turn an infinite part into NaN.
    cdef double complex z
    z.real = real
    z.imag = imag
    return z


cdef inline double magnitude(double complex z) noexcept nogil:
    """The modulus to within a factor √2, which is all that a comparison needs."""
    return fabs(z.real) + fabs(z.imag)


cdef inline double complex complex_exp(double complex z) noexcept nogil:
    cdef double modulus = exp(z.real)
    if z.imag == 0:
        return modulus
    return rectangular(modulus * cos(z.imag), modulus * sin(z.imag))


cdef inline double complex complex_expm1(double complex z) noexcept nogil:
    if z.imag == 0:
        return expm1(z.real)
    cdef double half_sine = sin(z.imag / 2), versine = 2 * half_sine * half_sine
    return rectangular(expm1(z.real) * (1 - versine) - versine, exp(z.real) * sin(z.imag))


cdef inline double complex complex_log(double complex z) noexcept nogil:
    if z.imag == 0 and z.real >= 0:
        return log(z.real)
    return rectangular(log(hypot(z.real, z.imag)), atan2(z.imag, z.real))


cdef inline double complex complex_log1p(double complex z) noexcept nogil:
    if magnitude(z) > 0.5:
        return complex_log(1 + z)
    if z.imag == 0:
        return log1p(z.real)
    return rectangular(
        log1p(z.real * (2 + z.real) + z.imag * z.imag) / 2, atan2(z.imag, 1 + z.real)
    )


cdef inline double complex complex_log_expm1(double complex z) noexcept nogil:
    """log(exp(z) - 1), also where exp(z) would overflow."""
    if z.real > 1:
        return z + complex_log1p(-complex_exp(-z))
    return complex_log(complex_expm1(z))
