/* The features of a window, in the same integer arithmetic as the id3 library's. */
#ifndef ID3_WINDOW_1
#define ID3_WINDOW_1

#include <stdint.h>

typedef struct {
    const int16_t *ring;
    int size;
    int oldest;
} id3_window;

static inline int32_t id3_divide(int32_t value, int32_t by) {
    return value / by - (value % by < 0); /* rounds down */
}

static inline int16_t id3_clip(int32_t value) {
    return (int16_t)(value > 32767 ? 32767 : value < -32767 ? -32767 : value);
}

static inline int16_t id3_ratio(int32_t value, int32_t by) {
    return id3_clip(id3_divide(value * 1000, by > 0 ? by : 1));
}

/* A sample is reading * 2^shift, rounded, less the offset. `gain` is 2^(shift + 1). */
static inline int16_t id3_of_float(float reading, float gain, int32_t offset) {
    const float most = 536870912.0f, twice = reading * gain;
    int32_t whole;
    if (!(twice < most)) return 32767;
    if (twice < -most) return -32767;
    whole = (int32_t)twice;
    return id3_clip(id3_divide(whole - ((float)whole > twice) + 1, 2) - offset);
}

static inline int16_t id3_of_whole(int32_t reading, int shift, int32_t offset) {
    const int32_t most = (int32_t)1 << 28;
    int power = shift + 1;
    for (; power < 0; power++) reading = id3_divide(reading, 2);
    for (; power > 0 && -most < reading && reading < most; power--) reading *= 2;
    if (reading >= most) return 32767;
    if (reading <= -most) return -32767;
    return id3_clip(id3_divide(reading + 1, 2) - offset);
}

static inline int16_t id3_magnitude(int32_t x, int32_t y, int32_t z) {
    const int32_t squares = x * x / 4 + y * y / 4 + z * z / 4;
    int32_t root = 0, bit;
    for (bit = 8192; bit; bit /= 2) {
        if ((root + bit) * (root + bit) <= squares) root += bit;
    }
    return (int16_t)(2 * root);
}

static inline int32_t id3_sum(const id3_window *w, int first, int count) {
    int32_t sum = 0;
    int at = (w->oldest + first) % w->size;
    for (; count; count--) {
        sum += w->ring[at];
        if (++at == w->size) at = 0;
    }
    return sum;
}

static inline int32_t id3_mean(const id3_window *w) {
    return id3_divide(id3_sum(w, 0, w->size), w->size);
}

static inline int32_t id3_trend(const id3_window *w) {
    const int half = w->size / 2;
    return id3_divide(id3_sum(w, w->size - half, half) - id3_sum(w, 0, half), half);
}

static inline int32_t id3_min(const id3_window *w) {
    int at, least = 32767;
    for (at = 0; at < w->size; at++) {
        if (w->ring[at] < least) least = w->ring[at];
    }
    return least;
}

static inline int32_t id3_max(const id3_window *w) {
    int at, greatest = -32767;
    for (at = 0; at < w->size; at++) {
        if (w->ring[at] > greatest) greatest = w->ring[at];
    }
    return greatest;
}

static inline int32_t id3_range(const id3_window *w) {
    return id3_max(w) - id3_min(w);
}

/* Sums `other` at the moments when `w` is above its mean, and counts them. */
static inline int32_t id3_sum_above(const id3_window *w, const id3_window *other, int32_t *count) {
    const int32_t mean = id3_mean(w);
    int32_t sum = 0;
    int at;
    for (at = 0, *count = 0; at < w->size; at++) {
        if (w->ring[at] > mean) {
            sum += other->ring[at];
            ++*count;
        }
    }
    return sum;
}

static inline int32_t id3_above(const id3_window *w) {
    int32_t count;
    id3_sum_above(w, w, &count);
    return count;
}

static inline int32_t id3_upper(const id3_window *w) {
    int32_t count;
    const int32_t sum = id3_sum_above(w, w, &count);
    return count ? id3_divide(sum, count) : id3_mean(w);
}

static inline int32_t id3_lower(const id3_window *w) {
    int32_t count;
    const int32_t sum = id3_sum(w, 0, w->size) - id3_sum_above(w, w, &count);
    return id3_divide(sum, w->size - count);
}

static inline int32_t id3_follow(const id3_window *w, const id3_window *other) {
    int32_t count;
    const int32_t sum = id3_sum_above(w, other, &count);
    return id3_divide(2 * (sum - count * id3_mean(other)), w->size);
}

static inline int32_t id3_spread(const id3_window *w) {
    const int32_t mean = id3_mean(w);
    int32_t sum = 0;
    int at;
    for (at = 0; at < w->size; at++) sum += w->ring[at] > mean ? w->ring[at] - mean : mean - w->ring[at];
    return sum / w->size;
}

static inline int32_t id3_band(const id3_window *w, int width) {
    int32_t sum = 0, before = id3_sum(w, 0, width);
    int first;
    for (first = width; first + width <= w->size; first += width) {
        const int32_t stretch = id3_sum(w, first, width);
        sum += stretch > before ? stretch - before : before - stretch;
        before = stretch;
    }
    return sum / (first - width);
}

/* Adds a label to the `length` most recent, and returns the one to show. */
static inline int id3_smooth(int label, int *recent, int length, int *count, int *shown) {
    int at, lead = 0;
    if (!*count) *shown = label;
    if (*count < length) ++*count;
    for (at = *count - 1; at >= 0; at--) {
        recent[at] = at ? recent[at - 1] : label;
        lead += (recent[at] == label) - (recent[at] == *shown);
    }
    if (lead > 0) *shown = label;
    return *shown;
}

#endif
