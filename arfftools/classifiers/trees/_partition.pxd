# What other compiled modules may use of _partition. The comments are in _partition.py.

cdef class Partitioner:
    cdef const double[:, :] dense
    cdef const double[::1] stored
    cdef const int[::1] stored_columns
    cdef const long long[::1] row_starts
    cdef const int[::1] classes, label_counts
    cdef bint is_sparse, is_binary
    cdef Py_ssize_t row_count, class_count
    cdef int[::1] pool, branch_of, rows, highs, lows
    cdef double[::1] pool_weights, totals, fractions, keys
    cdef long long[::1] stack, child_starts, child_sizes
    cdef Py_ssize_t depth, node, start, size, free, child_free, missing
    cdef double weight, least_fraction

    cdef int push(
        self, Py_ssize_t node, Py_ssize_t start, Py_ssize_t size, Py_ssize_t free
    ) except -1 nogil
    cdef int push_child(self, Py_ssize_t node, Py_ssize_t branch) except -1 nogil
    cdef void pop(self) noexcept nogil
    cdef void sum_weights(self) noexcept nogil
    cdef Py_ssize_t branches(self, Py_ssize_t attribute) noexcept nogil
    cdef int partition(self, Py_ssize_t attribute, double threshold) except -1 nogil
    cdef int move_rows(self, Py_ssize_t branches) except -1 nogil
    cdef int reserve(self, Py_ssize_t rows) except -1 nogil
    cdef void assign_branches(self, Py_ssize_t attribute, double threshold) noexcept nogil
    cdef double stored_value(self, Py_ssize_t row, Py_ssize_t attribute) noexcept nogil
    cdef void quicksort(self, Py_ssize_t first, Py_ssize_t last) noexcept nogil
    cdef int _enlarge(self, Py_ssize_t rows, Py_ssize_t stack) except -1 nogil
