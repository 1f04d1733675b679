/* The scanner's inner loop: text to columns. plain_scanner.py is the same in Python, and a test keeps them equal.
 * The grammar of a header is written out once, in header.py. Nothing here knows what a message means. */
#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030B0000
#endif
#include <Python.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define HAVE_SSE2
#endif
#ifdef _MSC_VER
#include <intrin.h>
static int lowest_bit(unsigned mask) { unsigned long at; _BitScanForward(&at, mask); return (int)at; }
#else
#define lowest_bit __builtin_ctz
#endif

typedef const unsigned char *text;

enum { EVENT = 1, NO_YEAR = 2, UTC = 4, ZONED = 8, SHADOW = 16, STANDARD = 32, FAILURE = 64, VERBOSE = 128 };
enum { NUMBER, JOB, WORD, ADDRESS };
enum { SHAPE_BYTES = 4096, PROC_BITS = 22, PLACEHOLDER_YEAR = 2000 };

typedef struct {
    double written;
    int64_t job;
    int32_t pid, style, event;
    text message;
} Header;

static inline int is_digit(int c) { return (unsigned)(c - '0') < 10; }
static inline int is_letter(int c) { return (unsigned)((c | 32) - 'a') < 26; }
static inline int is_alnum(int c) { return is_digit(c) | is_letter(c); }

/* Each reader returns the position after what it read, or NULL, and passes a NULL on. */
static inline text literal(text p, text end, int c) { return p && p < end && *p == c ? p + 1 : NULL; }

static inline text word(text p, text end, const char *wanted) {
    size_t size = strlen(wanted);
    return p && (size_t)(end - p) >= size && !memcmp(p, wanted, size) ? p + size : NULL;
}

static inline text digits(text p, text end, int least, int most, int64_t *value) {
    if (!p) return NULL;
    text start = p;
    int64_t sum = 0;
    while (p < end && p - start < most && is_digit(*p)) sum = sum * 10 + (*p++ - '0');
    *value = sum;
    return p - start >= least ? p : NULL;
}

static inline text signed_digits(text p, text end, int most, int64_t *value) {
    text after = literal(p, end, '-');
    p = digits(after ? after : p, end, 1, most, value);
    if (p && after) *value = -*value;
    return p;
}

static inline text blanks(text p, text end) {
    while (p < end && *p == ' ') p++;
    return p;
}

static inline int64_t job_key(int64_t cluster, int64_t proc) {
    return cluster > 0 && cluster <= INT32_MAX && proc >= 0 && proc < 1 << PROC_BITS ? cluster << PROC_BITS | proc : -1;
}

static inline int64_t days_since_1970(int year, int month, int day) {
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    int leap_years = year - (month <= 2);
    return (year - 1970) * 365 + leap_years / 4 - leap_years / 100 + leap_years / 400 - 477 + before[month - 1] + day - 1;
}

static inline text fraction(text p, text end, double *written) {
    static const double scale[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    int64_t value;
    text after = digits(literal(p, end, '.'), end, 1, 9, &value);
    if (!after) return p;
    *written += (double)value / scale[after - p - 1];
    return after;
}

static text stamp(text p, text end, Header *header) {
    int64_t first, year = PLACEHOLDER_YEAR, month, day = 0, hour = 0, minute = 0, second = 0, unused;
    text start = p, after;
    if (!(p = digits(p, end, 1, 10, &first))) return NULL;
    if (p - start >= 9) {
        header->written = (double)first;
        header->style |= UTC;
        return literal(fraction(p, end, &header->written), end, ' ');
    }
    if (p - start == 4) {
        year = first;
        p = digits(literal(digits(literal(p, end, '-'), end, 2, 2, &month), end, '-'), end, 2, 2, &day);
        p = (after = literal(p, end, 'T')) ? after : literal(p, end, ' ');
    } else if (p - start <= 2) {
        month = first;
        p = digits(literal(p, end, '/'), end, 1, 2, &day);
        if ((after = literal(p, end, '/'))) {
            p = digits(after, end, 2, 4, &year);
            if (!p || p - after == 3) return NULL;
            if (p - after == 2) year += year < 70 ? 2000 : 1900;
        } else {
            header->style |= NO_YEAR;
        }
        p = literal(p, end, ' ');
    } else {
        return NULL;
    }
    p = digits(literal(digits(p, end, 1, 2, &hour), end, ':'), end, 2, 2, &minute);
    p = digits(literal(p, end, ':'), end, 2, 2, &second);
    if (!p || year < 1970 || year > 2400 || month < 1 || month > 12 || day < 1 || day > 31) return NULL;
    if (hour > 23 || minute > 59 || second > 60) return NULL;
    header->written = (double)(days_since_1970((int)year, (int)month, (int)day) * 86400 + hour * 3600 + minute * 60 + second);
    p = fraction(p, end, &header->written);
    if (p + 1 <= end && *p == 'Z' && (p + 1 == end || !is_letter(p[1]))) {
        header->style |= UTC;
        return p + 1;
    }
    if (p < end && (*p == '+' || *p == '-') && (after = digits(p + 1, end, 2, 2, &unused))) {
        text colon = literal(after, end, ':');
        if ((after = digits(colon ? colon : after, end, 2, 2, &unused))) {
            header->style |= ZONED;
            return after;
        }
    }
    return p;
}

static int event_header(text p, text end, Header *header) {
    int64_t event, cluster = 0, proc = 0, unused;
    p = signed_digits(word(digits(p, end, 3, 3, &event), end, " ("), end, 10, &cluster);
    p = signed_digits(literal(p, end, '.'), end, 10, &proc);
    p = word(signed_digits(literal(p, end, '.'), end, 10, &unused), end, ") ");
    if (!p || !(p = stamp(p, end, header))) return 0;
    header->style |= EVENT;
    header->event = (int32_t)event;
    header->job = event < 100 || event > 199 ? job_key(cluster, proc) : -1;
    header->message = blanks(p, end);
    return 1;
}

static int holds(text p, text end, const char *wanted) {
    for (; p < end; p++)
        if (word(p, end, wanted)) return 1;
    return 0;
}

/* (fd:5) (pid:1844) (D_ALWAYS:2) and their like. */
static text optional_fields(text p, text end, Header *header) {
    while (p < end && *p == '(' && p + 1 < end && is_letter(p[1])) {
        text inside = p + 1, close = inside, after;
        int64_t pid;
        if ((after = literal(digits(word(inside, end, "pid:"), end, 1, 9, &pid), end, ')'))) {
            header->pid = (int32_t)pid;
            p = blanks(after, end);
            continue;
        }
        while (close < end && close - inside < 80 && *close != ')' && *close != '\n') close++;
        if (!literal(close, end, ')')) break;
        if ((after = word(inside, close, "pid:"))) {
            if (digits(after, close, 1, 9, &pid)) header->pid = (int32_t)pid;
        } else if (word(inside, close, "D_")) {
            if (holds(inside, close, "D_FAILURE") || holds(inside, close, "D_ERROR")) header->style |= FAILURE;
            if (holds(inside, close, ":2") || holds(inside, close, "D_FULLDEBUG")) header->style |= VERBOSE;
        } else if (!word(inside, close, "fd:") && !word(inside, close, "tid:") && !word(inside, close, "cid:") &&
                   !word(inside, close, "bt:")) {
            break;
        }
        p = blanks(close + 1, end);
    }
    return p;
}

static text job_prefix(text p, text end, Header *header) {
    int64_t cluster = 0, proc = 0, pid, child;
    text after = word(p, end, "(?.?) "), rest, forked;
    if (!after) {
        after = signed_digits(literal(signed_digits(literal(p, end, '('), end, 10, &cluster), end, '.'), end, 10, &proc);
        if (!(after = word(after, end, ") "))) return p;
    }
    header->job = job_key(cluster, proc);
    rest = digits(literal(after, end, '('), end, 1, 9, &pid);
    if ((forked = digits(literal(rest, end, '>'), end, 1, 9, &child))) rest = forked;
    if (!(rest = word(rest, end, "):"))) return blanks(after, end);
    header->pid = (int32_t)pid;
    header->style |= rest < end && *rest > ' ' ? SHADOW | STANDARD : SHADOW;
    return blanks(rest, end);
}

/* Most lines of a busy log repeat the stamp of the line above. */
typedef struct {
    text start;
    size_t size;
    double written;
    int32_t style;
} LastStamp;

static inline int read_header(text p, text end, Header *header, LastStamp *last) {
    int64_t epoch;
    text start = p;
    if (!is_digit(*p) && *p != '(') return 0;
    header->job = header->pid = header->event = -1;
    header->style = 0;
    if (end - p > 4 && p[3] == ' ' && p[4] == '(') return event_header(p, end, header);
    if (last->size && end - p > 24 && !memcmp(p, last->start, 8) && !memcmp(p + 8, last->start + 8, 8) &&
        !memcmp(p + last->size - 7, last->start + last->size - 7, 8)) {
        header->written = last->written;
        header->style = last->style;
        p += last->size;
    } else if (*p == '(') {
        if (!(p = word(digits(p + 1, end, 9, 10, &epoch), end, ") "))) return 0;
        header->written = (double)epoch;
        header->style = UTC;
    } else if (!(p = stamp(p, end, header))) {
        return 0;
    } else if (p - start >= 16 && p - start < 24 && literal(p, end, ' ')) {
        *last = (LastStamp){start, (size_t)(p - start), header->written, header->style};
    }
    p = blanks(p, end);
    if (p < end && *p == '(') p = job_prefix(optional_fields(p, end, header), end, header);
    header->message = p;
    return 1;
}

/* "slot1_3: " or "vm2[7.0]: " as one number. */
static inline int32_t slot_prefix(text p, text end) {
    int64_t major, minor = 0;
    text start = p, after;
    if (p >= end || *p < 'a') return -1;
    while (p < end && *p >= 'a' && *p <= 'z') p++;
    if (p == start || !(p = digits(p, end, 1, 4, &major))) return -1;
    if ((after = digits(literal(p, end, '_'), end, 1, 5, &minor))) p = after;
    return p < end && (*p == ':' || *p == '[') ? (int32_t)(major * 100000 + minor) : -1;
}

static inline text next_digit(text p, text end) {
#ifdef HAVE_SSE2
    for (; end - p >= 16; p += 16) {
        __m128i shifted = _mm_add_epi8(_mm_loadu_si128((const __m128i *)p), _mm_set1_epi8(128 - '0'));
        unsigned mask = (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(shifted, _mm_set1_epi8(-128 + 10)));
        if (mask) return p + lowest_bit(mask);
    }
#endif
    while (p < end && !is_digit(*p)) p++;
    return p;
}

static inline text address_end(text p, text end) {
#ifdef HAVE_SSE2
    for (; end - p >= 16; p += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)p);
        __m128i stops = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('>')), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')));
        unsigned mask = (unsigned)_mm_movemask_epi8(stops);
        if (mask) return p + lowest_bit(mask);
    }
#endif
    while (p < end && *p != '>' && *p != '\n') p++;
    return p;
}

/* A variable part is a word with a digit in it, or the inside of an address. Returns its start, or NULL. */
static inline text next_variable(text from, text end, text *stop) {
    text digit = next_digit(from, end), start = digit, p = digit + 1;
    if (digit == end) return NULL;
    if (digit > from && digit[-1] == '<') {
        p = address_end(p, end);
    } else {
        while (start > from && is_letter(start[-1])) start--;
        while (p < end && is_alnum(*p)) p++;
    }
    *stop = p;
    return start;
}

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15ull;
    return hash ^ hash >> 29;
}

static inline uint64_t mix_text(uint64_t hash, text p, text end) {
    size_t size = (size_t)(end - p);
    uint64_t eight = 0;
    if (size >= 8) {
        for (; end - p > 8; p += 8) {
            memcpy(&eight, p, 8);
            hash = mix(hash, eight);
        }
        memcpy(&eight, end - 8, 8);
    } else {
        while (p < end) eight = eight << 8 | *p++;
    }
    return mix(hash + size, eight);
}

static inline text shape_end(text message, text end) { return end - message > SHAPE_BYTES ? message + SHAPE_BYTES : end; }

static inline uint64_t shape_hash(const Header *header, text end) {
    uint64_t hash = mix(1, (uint64_t)header->style << 32 | (uint32_t)header->event);
    text p = header->message, start, stop;
    for (end = shape_end(p, end); (start = next_variable(p, end, &stop)); p = stop) {
        while (start > p && start[-1] == ' ') start--; /* right-aligned numbers */
        hash = mix_text(hash, p, start);
    }
    return mix_text(hash, p, end);
}

typedef struct {
    int32_t *slots;
    size_t size;
    uint64_t *hashes;
    int32_t *first, count;
} Shapes;

static int32_t *find_slot(const Shapes *shapes, uint64_t hash) {
    size_t at = (size_t)hash & (shapes->size - 1);
    while (shapes->slots[at] && shapes->hashes[shapes->slots[at] - 1] != hash) at = (at + 1) & (shapes->size - 1);
    return shapes->slots + at;
}

static inline int32_t intern(Shapes *shapes, uint64_t hash, int32_t record) {
    if ((size_t)shapes->count * 4 >= shapes->size) {
        free(shapes->slots);
        shapes->size = shapes->size ? shapes->size * 4 : 2048;
        if (!(shapes->slots = calloc(shapes->size, sizeof(int32_t)))) return -1;
        for (int32_t known = 0; known < shapes->count; known++) *find_slot(shapes, shapes->hashes[known]) = known + 1;
    }
    int32_t *slot = find_slot(shapes, hash);
    if (!*slot) {
        shapes->hashes[shapes->count] = hash;
        shapes->first[shapes->count] = record;
        *slot = ++shapes->count;
    }
    return *slot - 1;
}

static void release(Py_buffer *buffers, int count) {
    while (count--) PyBuffer_Release(buffers + count);
}

static PyObject *scan(PyObject *self, PyObject *args) {
    static const Py_ssize_t widths[] = {8, 4, 8, 4, 8, 4, 4, 8, 4, 8};
    Py_buffer b[11];
    if (!PyArg_ParseTuple(args, "y*w*w*w*w*w*w*w*w*w*w*", b, b + 1, b + 2, b + 3, b + 4, b + 5, b + 6, b + 7, b + 8, b + 9,
                          b + 10))
        return NULL;
    Py_ssize_t room = INT32_MAX;
    for (int i = 0; i < 10; i++)
        if (b[i + 1].len / widths[i] < room) room = b[i + 1].len / widths[i];
    int64_t *offset = b[1].buf, *job = b[5].buf, *message = b[10].buf;
    int32_t *line = b[2].buf, *pid = b[4].buf, *slot = b[6].buf, *shape = b[7].buf, records = 0, lines = 0;
    double *written = b[3].buf;
    Shapes shapes = {NULL, 0, b[8].buf, b[9].buf, 0};
    int failed = 0;

    Py_BEGIN_ALLOW_THREADS
    text start = b[0].buf, end = start + b[0].len, p = start;
    Header open = {0}, next;
    LastStamp last = {0};
    for (; p < end && !failed; lines++) {
        if (read_header(p, end, &next, &last)) {
            if (records && (shape[records - 1] = intern(&shapes, shape_hash(&open, p), records - 1)) < 0) failed = 1;
            if (records == room) failed = 1;
            if (failed) break;
            offset[records] = p - start;
            message[records] = next.message - start;
            line[records] = lines;
            written[records] = next.written;
            pid[records] = next.pid;
            job[records] = next.job;
            slot[records++] = slot_prefix(next.message, end);
            open = next;
            p = next.message;
        }
        text newline = memchr(p, '\n', (size_t)(end - p));
        p = newline ? newline + 1 : end;
    }
    if (records && !failed && (shape[records - 1] = intern(&shapes, shape_hash(&open, end), records - 1)) < 0) failed = 1;
    free(shapes.slots);
    Py_END_ALLOW_THREADS

    release(b, 11);
    return failed ? PyErr_NoMemory() : Py_BuildValue("iii", records, lines, shapes.count);
}

static text until(text p, text end, const char *stops) {
    while (p < end && *p > ' ' && *p != stops[0] && *p != stops[1]) p++;
    return p;
}

/* The upper half names the socket (address, port, sock=) and the lower half the machine (address, alias=). */
static int64_t address_key(text p, text end) {
    text q, port = p, close;
    if (*p != '<') return (int64_t)(mix_text(1, p, until(p, end, ":,")) >> 1);
    end = address_end(p, end);
    for (q = p; q < end && *q != '?'; q++)
        if (*q == ':') port = q;
    uint64_t socket = mix_text(1, p, q), machine = mix_text(1, p, port);
    while (q < end) {
        text name = q + 1;
        q = (close = memchr(name, '&', (size_t)(end - name))) ? close : end;
        if (word(name, q, "sock=")) socket = mix_text(socket, name, q);
        if (word(name, q, "alias=")) machine = mix_text(machine, name, q);
    }
    return (int64_t)(socket >> 33 << 32 | machine >> 32);
}

static int64_t read_field(text p, text end, int kind) {
    int64_t value = 0, proc = 0;
    text after;
    if (kind == NUMBER) return signed_digits(p, end, 18, &value) ? value : 0;
    if (kind == WORD) return (int64_t)(mix_text(1, p, until(p, end, ",\"")) >> 1);
    if (kind == ADDRESS) return address_key(p, end);
    p = literal(digits(p, end, 1, 10, &value), end, '.');
    if ((after = word(p, end, "proc"))) p = after;
    return digits(p, end, 1, 10, &proc) ? job_key(value, proc) : -1;
}

/* For each message, read one field. Its plan is (n-th variable part or -1 for the message, bytes from there, kind). */
static PyObject *extract(PyObject *self, PyObject *args) {
    Py_buffer b[4];
    if (!PyArg_ParseTuple(args, "y*y*y*w*", b, b + 1, b + 2, b + 3)) return NULL;
    Py_ssize_t count = b[3].len / 8;
    if (b[1].len != count * 8 || b[2].len != count * 12) {
        release(b, 4);
        PyErr_SetString(PyExc_ValueError, "the columns differ in length");
        return NULL;
    }
    const int64_t *offset = b[1].buf;
    const int32_t *plan = b[2].buf;
    int64_t *out = b[3].buf;

    Py_BEGIN_ALLOW_THREADS
    text start = b[0].buf, end = start + b[0].len;
    for (Py_ssize_t i = 0; i < count; i++, plan += 3) {
        out[i] = -1;
        if (offset[i] < 0 || offset[i] >= b[0].len) continue;
        text at = start + offset[i], stop = at, limit = shape_end(at, end);
        for (int32_t passed = 0; at && passed <= plan[0]; passed++) at = next_variable(stop, limit, &stop);
        if (at && plan[1] >= start - at && plan[1] < end - at) out[i] = read_field(at + plan[1], end, plan[2]);
    }
    Py_END_ALLOW_THREADS

    release(b, 4);
    return Py_BuildValue("");
}

static PyMethodDef methods[] = {{"scan", scan, METH_VARARGS, NULL}, {"extract", extract, METH_VARARGS, NULL}, {NULL}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_kernel", NULL, -1, methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModule_Create(&module); }
