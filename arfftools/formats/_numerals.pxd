# What other compiled modules may use of _numerals. The comments are in _numerals.py.

cdef class NumberScanner:
    cdef const unsigned char[::1] text
    cdef int point
    cdef double[::1] tens, power_scales
    cdef unsigned long long[::1] power_bits
    cdef double number

    cdef Py_ssize_t read_number(self, Py_ssize_t at) noexcept nogil
    cdef double _long_number(self, unsigned long long digits, Py_ssize_t power) noexcept nogil
