#include "util/sort.h"

enum { FEW = 96, DIGITS = 4, RADIX = 256 };

static void sort_by_insertion(struct keyed *items, int count)
{
    for (int k = 1; k < count; k++) {
        struct keyed moved = items[k];
        int place = k;
        for (; place > 0 && items[place - 1].key > moved.key; place--)
            items[place] = items[place - 1];
        items[place] = moved;
    }
}

static unsigned digit_of(uint64_t key, int shift, int digit)
{
    return key >> (shift + 8 * digit) & (RADIX - 1);
}

/* By the 32 bits from `shift` up, unless there are few enough to sort outright. */
static void sort_by_half(struct keyed *items, struct keyed *spare, int count, int shift)
{
    if (count <= FEW) {
        sort_by_insertion(items, count);
        return;
    }
    int places[DIGITS][RADIX] = {0};
    for (int k = 0; k < count; k++) {
        for (int digit = 0; digit < DIGITS; digit++)
            places[digit][digit_of(items[k].key, shift, digit)]++;
    }
    /* An even number of passes leaves the result in `items`. */
    for (int digit = 0; digit < DIGITS; digit++) {
        const struct keyed *from = digit % 2 ? spare : items;
        struct keyed *to = digit % 2 ? items : spare;
        for (int value = 0, total = 0; value < RADIX; value++) {
            int these = places[digit][value];
            places[digit][value] = total;
            total += these;
        }
        for (int k = 0; k < count; k++)
            to[places[digit][digit_of(from[k].key, shift, digit)]++] = from[k];
    }
}

/* The upper halves of the keys nearly always decide. */
void sort_keyed(struct keyed *items, struct keyed *spare, int count)
{
    sort_by_half(items, spare, count, 32);
    for (int first = 0, k = 1; k <= count; k++) {
        if (k < count && items[k].key >> 32 == items[first].key >> 32)
            continue;
        if (k - first > 1)
            sort_by_half(items + first, spare, k - first, 0);
        first = k;
    }
}

double select_in_order(double *values, int count, int place)
{
    for (int low = 0, high = count - 1; low < high;) {
        double pivot = values[low + (high - low) / 2];
        int left = low;
        int right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < place ? left : low;
        high = place < left ? right : high;
    }
    return values[place];
}
