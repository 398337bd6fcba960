/* Conversions that the source doesn't spell out, printf's among them. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define EXTRA 0

static int cell(double x)
{
    return x;
}
static long wide_cell(double x)
{
    return x;
}
static unsigned char low(int x)
{
    return x;
}
static unsigned bits(int x)
{
    return x;
}
static float rounded(long x)
{
    return x;
}
static bool truth(double x)
{
    return x;
}
static int same(int x)
{
    return x;
}
static short narrow(short x)
{
    return x;
}
static int clamped(double x)
{
    if (x > 9)
        return 9.9;
    return x;
}
static float plus(float sum, double x)
{
    return sum + x;
}

int main(void)
{
    double x = 2.9, a[8];
    float total = 0;
    int big = 70000, minus = -1;
    long huge = 5000000001, odd = 16777217;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < 8; i++) {
        a[i] = cell(i * 1.5) + low(i * 100);
        total = plus(total, a[i]);
    }
    printf("%d %ld %d %u %.0f %d\n", cell(x), wide_cell(-x), low(big), bits(minus), rounded(odd), truth(x - 2));
    printf("%d %d %d %d %d %g\n", same(x), same(huge), narrow(big), clamped(x), clamped(x * 5), total);
    printf("%g %g %g %g\n", a[wide_cell(x)], a[cell(x)], a[low(big - 110)], cell(x) / 4.0);
    int trips = 0;
    for (int i = 250; low(i) > 3; i++)
        trips++;
    printf("%d\n", trips);

    printf("%hhd %hhu %hd %hu %u %d %i\n", big + 100, minus, big, minus, minus, bits(minus), (int)huge);
    printf("%lu %llu %zu %ld %jd %td %d %hhd\n", -1L, (long long)minus, (long)minus, -2UL, huge, -3L, huge, 300);

    bool flag = 1, flags[3] = {2, 0.5, 0}, one = {7};
    flag += EXTRA;
    flags[0] -= 0;
    flags[1] *= 0.25;
    flags[2] |= 4;
    bool any = false, all = true;
#pragma omp parallel for reduction(| : any) reduction(& : all)
    for (int i = 0; i < 8; i++) {
        any |= i & 4;
        all &= a[i] >= 0;
    }
    printf("%d %d\n", any, all);
    int whole[2] = {2.9, -x}, single = {3.9};
    unsigned char bytes[2] = {300, big};
    printf("%d %d %d %d %d %d %d %d %d %d\n", flag, flags[0], flags[1], flags[2], one, whole[0], whole[1], single,
           bytes[0], bytes[1]);

    int grid[3][5], copy[3][5] = {{1}};
    memset(grid, -1, sizeof grid);
    memset(grid, 0, 7 * sizeof(int));
    memcpy(copy, grid, 8 * sizeof(int));
    printf("%d %d %d %d\n", grid[1][1], grid[1][2], copy[1][2], copy[1][3]);
    memset(grid[1], 0, 2 * sizeof grid[1]);
    memcpy(copy[0], grid[0], sizeof grid);
    printf("%d %d\n", grid[2][4], copy[1][3]);
    memset(bytes, bytes[0] + 1, 2);
    int from[4] = {1, 5, 6, 7};
    memset(from + from[1] - 4, 0, 2 * sizeof(int));
    printf("%d %d %d %d %d\n", bytes[0], bytes[1], from[0], from[2], from[3]);
    return 0;
}
