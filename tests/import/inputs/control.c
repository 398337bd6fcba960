/* Loops of every shape, early exits, and side effects inside expressions. */
#include <stdio.h>
#include <stdlib.h>

#define SWAP(x, y)   \
    do {             \
        int t = (x); \
        (x) = (y);   \
        (y) = t;     \
    } while (0)

enum { ROWS = 9, COLUMNS = 7 };

static int calls;
static int grid[ROWS][COLUMNS];
static const int weights[2][3] = {{1, 2}, {4, 5, 6}};

static int next(void)
{
    static int state = 3;
    calls++;
    return state += 2;
}

static int smaller(int a, int b)
{
    if (a < b)
        return a;
    return b;
}

static int find(int wanted)
{
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            if (grid[i][j] == wanted)
                return i * COLUMNS + j;
    return -1;
}

static int steps(int n)
{
    int count = 0;
    while (n != 1) {
        n = n % 2 ? 3 * n + 1 : n / 2;
        if (++count > 50)
            break;
    }
    return count;
}

int main(int argc, char **argv)
{
    int n = 30, i, j, k = 0;
    if (argc > 1)
        n = atoi(argv[1]);
    if (n < 4) {
        fprintf(stderr, "too small\n");
        exit(1);
    }
    int a[n], b[n], P = 2;
#pragma omp parallel for private(j)
    for (i = ROWS - 1; i >= 0; --i)
        for (j = 0; j != COLUMNS; j = j + 1) {
            int local[3] = {i};
            local[j % 3] += weights[i % 2][j % 3];
            if (j == 2)
                continue;
            if (i > 3) {
                if (j == 4)
                    continue;
                local[0]++;
            }
            grid[i][j] = local[0] * 10 + local[1] + local[2];
        }
#pragma omp parallel for
    for (i = 0; n > i; i += 4)
        for (int m = i; m < smaller(i + 4, n); m++)
            a[m] = b[m] = steps(m + 1) + find(m);

    for (i = 0; i < n && a[i] < 15; i++)
        ;
    printf("%d\n", i);
    for (i = 0; i < n; i += 7)
        b[k++] = a[i];
    printf("%d %d\n", i, k);
    for (i = 0, j = n - 1; i < j; i++, j--)
        SWAP(a[i], a[j]);
    for (unsigned down = 5; down < 100; down--)
        a[down] += down;
    for (size_t left = 6; left-- > 0;)
        b[left] -= P;
    for (unsigned char c = 250; c > 10; c += 3)
        k += c;
    for (j = 5; j != 3; j++)
        if (++k % 4 == 0)
            break;
    do
        k -= 100;
    while (k > 0 && next() < 12);
    for (i = 0;; i++) {
        if (i % 2 || next() % 3)
            continue;
        if (i > 6)
            break;
    }
    printf("%d %d %d\n", i, k, k > 0 ? next() : -next());
    printf("%d%% of %d\n", calls, (int)(sizeof grid / sizeof grid[0]));
    for (i = 0; i < n; i++) {
        printf("%d %d\n", a[i], b[i]);
        if (i > 20 && a[i] > 0)
            return 0;
    }
    printf("%d\n", -1);
    return 0;
}
