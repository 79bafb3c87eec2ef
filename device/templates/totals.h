/* What a model of classes makes of its totals, one for each label. */
#ifndef ID3_TOTALS_1
#define ID3_TOTALS_1

enum { id3_certain = 10000 }; /* a probability of 1, as a whole number */

static inline int id3_best(const int32_t *totals, int count) {
    int best = 0, at;
    for (at = 1; at < count; at++) {
        if (totals[at] > totals[best]) best = at;
    }
    return best;
}

static inline uint32_t id3_all(const int32_t *totals, int count) {
    uint32_t all = 0;
    while (count) all += (uint32_t)totals[--count];
    return all ? all : 1;
}

static inline void id3_shares(const int32_t *totals, int count, float *shares) {
    const float all = (float)id3_all(totals, count);
    int at;
    for (at = 0; at < count; at++) shares[at] = (float)totals[at] / all;
}

/* Divided by the unit, the totals are log odds. */
static inline void id3_softmax(const int32_t *totals, int count, int32_t unit, float *shares) {
    const int32_t most = totals[id3_best(totals, count)];
    float all = 0;
    int at;
    for (at = 0; at < count; at++) all += shares[at] = expf((float)(totals[at] - most) / (float)unit);
    for (at = 0; at < count; at++) shares[at] /= all;
}

static inline void id3_whole_shares(const int32_t *totals, int count, uint16_t *shares) {
    uint32_t all = id3_all(totals, count);
    int at, shift = 0;
    for (; all >> 18; shift++) all >>= 1; /* so that the product fits */
    for (at = 0; at < count; at++) {
        shares[at] = (uint16_t)((((uint32_t)totals[at] >> shift) * id3_certain + all / 2) / all);
    }
}

/* 2^22 * exp(-gap / unit), as a power of two times a series. Fractions have 16 bits. */
static inline int32_t id3_odds(uint32_t gap, uint32_t unit) {
    const uint32_t one = 65536, log_of_two = 45426;
    uint32_t power, series = one, term;
    if (gap / unit >= 16) return 0;
    for (; unit >= one; unit >>= 1) gap >>= 1;
    power = gap / unit * one + gap % unit * one / unit;
    for (term = 7; term; term--) series = one - power % log_of_two * series / one / term;
    return (int32_t)(series << 6 >> power / log_of_two);
}

static inline void id3_whole_softmax(int32_t *totals, int count, int32_t unit, uint16_t *shares) {
    const int32_t most = totals[id3_best(totals, count)];
    int at;
    for (at = 0; at < count; at++) totals[at] = id3_odds((uint32_t)(most - totals[at]), (uint32_t)unit);
    id3_whole_shares(totals, count, shares);
}

#endif
