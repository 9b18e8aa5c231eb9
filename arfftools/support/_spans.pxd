# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# The compiled form of _spans.py, which says what each function gives. These take eight bytes at a
# step, since a loop over single bytes ends at a place that the processor cannot predict.

from libc.string cimport memcmp


cdef inline unsigned long long _eight(const unsigned char* text) noexcept nogil:
    """Join eight bytes with the first one lowest. Compilers make one read of this."""
    return (
        <unsigned long long>text[0] | <unsigned long long>text[1] << 8
        | <unsigned long long>text[2] << 16 | <unsigned long long>text[3] << 24
        | <unsigned long long>text[4] << 32 | <unsigned long long>text[5] << 40
        | <unsigned long long>text[6] << 48 | <unsigned long long>text[7] << 56
    )


cdef inline unsigned long long _below(unsigned long long eight, int limit) noexcept nogil:
    """Set the top bit of the first byte below `limit`, and perhaps of later bytes."""
    return (eight - 0x0101010101010101ULL * limit) & ~eight & 0x8080808080808080ULL


cdef inline unsigned long long _equal(unsigned long long eight, unsigned char byte) noexcept nogil:
    return _below(eight ^ 0x0101010101010101ULL * byte, 1)


cdef inline Py_ssize_t skip_plain(
    const unsigned char[::1] text, Py_ssize_t at, int limit, int stop, int other_stop
) noexcept nogil:
    cdef unsigned long long eight, stops
    while at + 8 <= text.shape[0]:
        eight = _eight(&text[at])
        stops = _below(eight, limit) | _equal(eight, stop) | _equal(eight, other_stop)
        if stops:
            # The lowest bit shifts this factor so that its top byte is that bit's byte's number.
            return at + <Py_ssize_t>(((stops & (~stops + 1)) >> 7) * 0x0001020304050607ULL >> 56)
        at += 8
    return at


cdef inline unsigned long long key_of(
    const unsigned char[::1] text, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef unsigned long long key = 0
    cdef Py_ssize_t length = end - start
    if length > 8:
        while start + 8 < end:
            key = _scattered(key ^ _eight(&text[start]))
            start += 8
        key ^= _eight(&text[end - 8])
    elif start + 8 <= text.shape[0]:
        # Two shifts, since one of 64 bits is undefined.
        key = _eight(&text[start]) & ~(~0ULL << 4 * length << 4 * length)
    else:
        while end > start:
            end -= 1
            key = key << 8 | text[end]
    return _scattered(key) ^ length


cdef inline unsigned long long _scattered(unsigned long long bits) noexcept nogil:
    """Let every bit change the lowest ones. Different bits stay different."""
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL
    return bits ^ bits >> 32


cdef inline bint are_same(
    const unsigned char[::1] text,
    Py_ssize_t start,
    const unsigned char[::1] other_text,
    Py_ssize_t other_start,
    Py_ssize_t length,
) noexcept nogil:
    # Up to eight bytes, no two texts of one length have the same key.
    return length <= 8 or not memcmp(&text[start], &other_text[other_start], length)
