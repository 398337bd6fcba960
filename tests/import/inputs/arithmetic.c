/* Wrapping, conversions and <math.h>. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define N 40
#define BELOW (-2)
#define MULTIPLIER 1103515245u

static uint32_t mix(uint32_t x)
{
    x ^= x << 13;
    x ^= x >> 17;
    return (x * 2654435761u + (x << 5)) >> 3;
}

static uint64_t mix64(uint64_t x)
{
    return (x ^ x >> 30) * 0xbf58476d1ce4e5b9ull / 3;
}

int main(void)
{
    unsigned u[N];
    uint64_t wide[N];
    signed char small[N];
    unsigned short half[N];
    float f[N];
    double d[N];
    long l[N];
    bool flag[N];
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        const unsigned seed = i * MULTIPLIER + 12345;
        u[i] = mix(seed) % 1000 + (seed * seed >> 16) + (-seed > 5) + ~seed / 7 + (i - 20 < 3u);
        wide[i] = mix64(i - 3) % 1000003 + (size_t)(i - 9) / 1000000000000 + (uint64_t)seed * seed % 97;
        small[i] = i * 37;
        small[i] >>= 1;
        half[i] = 65530 + i;
        half[i] *= 3;
        f[i] = i / 3 + 0.1f * i;
        f[i] += 0.1;
        f[i] = sqrtf(f[i]) + sqrt(f[i]) + fabs(3 - i) + (float)i / 7;
        d[i] = (double)(i / 4) + i % 3 / 2.0 + (int)(-2.7 * i) + f[i] * 0.5f + (i > 5 ? 1 : 0.5f) + seed * 1e-9;
        d[i] += tan(i) + atan2(i, 3) + fmod(-i, 7) + round(i / 4.0) + trunc(-i / 4.0) + tanh(d[i]) + log10(i + 1) +
                hypot(i, 2) + fmax(i, 9.5) + pow(2, -i);
        d[i] += asin(i / 64.0) + acos(i / 64.0) + atan(i) + sinh(i % 3) + cosh(i % 3) + exp2(i % 5) + log2(i + 1) +
                cbrt(i) + erf(i / 9.0) + isnan(d[i]);
        l[i] = (long)i * 100000 * 100000 + (-i >> 1) + -i / 3 + -i % 3 + abs(7 - i) + (1 << (i % 31)) +
               (unsigned char)-i + (int)seed;
        l[i] /= 1.5;
        flag[i] = i & 2;
        flag[i] += d[i] > 1e9;
    }
    for (int i = 0; i < N; i++)
        printf("%u %lu %d %d %.17g %.17g %ld %d\n", u[i], wide[i], small[i], half[i], f[i] * 1.0, d[i], l[i], flag[i]);
    int hash = 7;
    for (int i = 0; i < N; i++) {
        hash = (hash * 1664525 + 1013904223) >> 2;
        printf("%d %d\n", hash % 1000, rand() % 100);
    }
    int chain[3] = {0, 7, 8};
    const int stored = chain[chain[0]] = 2;
    printf("%d %u %u\n", u[1] < BELOW, (u[2] | BELOW) / 16, -stored);
    srand(42);
    printf("%d %.17g\n", rand(), (double)(0.1L * 3));
    return 0;
}
