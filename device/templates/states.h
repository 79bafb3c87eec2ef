/* How far a row is from the nearest state of an anomaly model. The library's docs/format.md has the table. */
#ifndef ID3_STATES_1
#define ID3_STATES_1

#include <string.h>

#ifdef __AVR__
#include <avr/pgmspace.h>
#define ID3_TABLE PROGMEM
#define id3_entry(place) ((int32_t)pgm_read_word(place))
#else
#define ID3_TABLE
#define id3_entry(place) ((int32_t)*(place))
#endif

/* A number, as the bits of a float, on its column's scale: from 1 to 32767, or 0 if it is missing. */
static inline int16_t id3_level(uint32_t bits, const uint16_t *record) {
    const int32_t exponent = (int32_t)(bits >> 23 & 255), drop = id3_entry(record + 3) - exponent;
    int32_t value = (int32_t)(bits & 0x7fffffUL);
    if (exponent == 255 && value) return 0;
    value = drop > 27 || !exponent ? 0 : drop < 0 ? 0x20000000L : (value | 0x800000L) << 4 >> drop;
    if (bits >> 31) value = -value;
    value -= (id3_entry(record + 4) << 15 | id3_entry(record + 5)) - 0x20000000L - 16384;
    return (int16_t)(value < 1 ? 1 : value > 32767 ? 32767 : value);
}

static inline uint32_t id3_float_bits(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline uint32_t id3_whole_bits(int32_t number) {
    uint32_t size = (uint32_t)(number < 0 ? -number : number), exponent = 149;
    if (!size) return 0;
    for (; !(size >> 23); size <<= 1) exponent--;
    return (uint32_t)(number < 0) << 31 | ((exponent << 23) + size);
}

/* `levels` has a level, or a category's position from 1, for each record of the table. */
static inline int32_t id3_distance(const uint16_t *table, const int16_t *levels) {
    const int watched = (int)id3_entry(table + 1);
    const uint16_t *at = table + 5 + 6 * watched;
    int32_t least = 0x3fffffffL, states;
    for (states = id3_entry(table); states; states--) {
        int32_t total = id3_entry(at++) << 3;
        int slot;
        for (slot = 0; slot < watched; slot++) {
            const uint16_t *record = table + 5 + 6 * slot;
            const int32_t choices = id3_entry(record + 1), level = levels[slot];
            if (!level) {
                total += id3_entry(record + 2) << 3;
            } else if (choices) {
                total += id3_entry(at + level - 1) << 3;
            } else {
                int32_t off = level - (16384 - 512) - id3_entry(at);
                off = (off < 0 ? -off : off) * id3_entry(at + 1) >> 5; /* in 32nds of a spread */
                total += off < 64 ? off * off >> 4 : ((off < 65535 ? off : 65535) - 32) << 3;
            }
            at += choices ? choices : 2;
        }
        if (total < least) least = total;
    }
    return least;
}

#endif
