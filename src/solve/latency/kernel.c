#include "solve/latency/kernel.h"

#include "model/model.h"

#define INLINED static inline __attribute__((always_inline))

struct line {
    double least, most;
};

INLINED struct line take(const struct transfer *by, const struct cell_run *run, int j)
{
    double least = run->taken.least[j], most = run->taken.most[j], rise = most - least;
    return (struct line){
        (least + by->take_least * rise) + (by->cost_least * run->volume[j] - by->price),
        (most + by->take_most * rise) + (by->cost_most * run->volume[j] - by->price)};
}

INLINED struct line skip(const struct transfer *by, const struct cell_run *run, int j)
{
    if (!by->may_skip)
        return (struct line){UNREACHABLE, UNREACHABLE};
    double least = run->skipped.least[j], most = run->skipped.most[j], rise = most - least;
    if (!by->skip_moves)
        return (struct line){least, most};
    return (struct line){least + by->skip_least * rise, most + by->skip_most * rise};
}

static void relax_portable(const struct cell_run *cells, uint8_t *choices)
{
    const struct cell_run run = *cells;
    const struct transfer by = *run.transfer;
    for (int j = 0; j < run.count; j += GROUP) {
        unsigned bits = 0;
        for (int lane = 0; lane < GROUP; lane++) {
            struct line taken = take(&by, &run, j + lane), skipped = skip(&by, &run, j + lane);
            run.own.least[j + lane] = smaller(taken.least, skipped.least);
            run.own.most[j + lane] = smaller(taken.most, skipped.most);
            bits |= (unsigned)(taken.least < skipped.least) << lane;
            bits |= (unsigned)(taken.most < skipped.most) << (lane + GROUP);
        }
        *choices++ = (uint8_t)bits;
    }
}

static void regret_portable(const struct cell_run *cells, const double *regret, double *if_taken,
                            double *if_skipped)
{
    const struct cell_run run = *cells;
    const struct transfer by = *run.transfer;
    for (int j = 0; j < run.count; j++) {
        struct line taken = take(&by, &run, j), skipped = skip(&by, &run, j);
        double least = run.own.least[j], most = run.own.most[j];
        if_taken[j] = regret[j] + smaller(taken.least - least, taken.most - most);
        if_skipped[j] = regret[j] + smaller(skipped.least - least, skipped.most - most);
    }
}

const struct kernel *kernel_portable(void)
{
    static const struct kernel portable = {"portable", relax_portable, regret_portable};
    return &portable;
}

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

struct line_group {
    __m256d least, most;
};

AVX2 INLINED struct line_group take_group(const struct transfer *by, const struct cell_run *run,
                                          int j)
{
    __m256d least = _mm256_loadu_pd(run->taken.least + j);
    __m256d most = _mm256_loadu_pd(run->taken.most + j);
    __m256d volume = _mm256_loadu_pd(run->volume + j), rise = most - least;
    return (struct line_group){
        (least + by->take_least * rise) + (by->cost_least * volume - by->price),
        (most + by->take_most * rise) + (by->cost_most * volume - by->price)};
}

AVX2 INLINED struct line_group skip_group(const struct transfer *by, const struct cell_run *run,
                                          int j)
{
    if (!by->may_skip)
        return (struct line_group){_mm256_set1_pd(UNREACHABLE), _mm256_set1_pd(UNREACHABLE)};
    __m256d least = _mm256_loadu_pd(run->skipped.least + j);
    __m256d most = _mm256_loadu_pd(run->skipped.most + j), rise = most - least;
    if (!by->skip_moves)
        return (struct line_group){least, most};
    return (struct line_group){least + by->skip_least * rise, most + by->skip_most * rise};
}

AVX2 INLINED unsigned lanes_below(__m256d a, __m256d b)
{
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ));
}

AVX2 static void relax_avx2(const struct cell_run *cells, uint8_t *choices)
{
    const struct cell_run run = *cells;
    const struct transfer by = *run.transfer;
    for (int j = 0; j < run.count; j += GROUP) {
        struct line_group taken = take_group(&by, &run, j), skipped = skip_group(&by, &run, j);
        _mm256_storeu_pd(run.own.least + j, _mm256_min_pd(taken.least, skipped.least));
        _mm256_storeu_pd(run.own.most + j, _mm256_min_pd(taken.most, skipped.most));
        *choices++ = (uint8_t)(lanes_below(taken.least, skipped.least) |
                               lanes_below(taken.most, skipped.most) << GROUP);
    }
}

AVX2 static void regret_avx2(const struct cell_run *cells, const double *regret, double *if_taken,
                             double *if_skipped)
{
    const struct cell_run run = *cells;
    const struct transfer by = *run.transfer;
    for (int j = 0; j < run.count; j += GROUP) {
        struct line_group taken = take_group(&by, &run, j), skipped = skip_group(&by, &run, j);
        __m256d least = _mm256_loadu_pd(run.own.least + j);
        __m256d most = _mm256_loadu_pd(run.own.most + j), before = _mm256_loadu_pd(regret + j);
        _mm256_storeu_pd(if_taken + j,
                         before + _mm256_min_pd(taken.least - least, taken.most - most));
        _mm256_storeu_pd(if_skipped + j,
                         before + _mm256_min_pd(skipped.least - least, skipped.most - most));
    }
}

const struct kernel *kernel_fastest(void)
{
    static const struct kernel avx2 = {"avx2", relax_avx2, regret_avx2};
    return __builtin_cpu_supports("avx2") ? &avx2 : kernel_portable();
}
#else
const struct kernel *kernel_fastest(void)
{
    return kernel_portable();
}
#endif
