// examples/plate.c with a class, std::vector and std::copy.
#include <algorithm>
#include <cstdio>
#include <mutex>
#include <string>
#include <vector>

struct Grid {
    explicit Grid(long side) : side(side), cells(side * side)
    {
    }
    double &at(long i, long j)
    {
        return cells[i * side + j];
    }
    long side;
    std::vector<double> cells;
};

static const std::vector<double> &weights()
{
    static const std::vector<double> once(4, 0.25);
    return once;
}

int main(int, char **argv)
{
    const long n = std::stol(argv[1]);
    Grid plate(n), next(n);
    std::fill_n(&plate.at(0, 0), n, 100.0);
    weights();
    for (long step = std::stol(argv[2]); step > 0; step--) {
#pragma omp parallel for
        for (long i = 1; i < n - 1; i++) {
            std::vector<double> row(n);
            for (long j = 1; j < n - 1; j++)
                row[j] =
                    (plate.at(i - 1, j) + plate.at(i + 1, j) + plate.at(i, j - 1) + plate.at(i, j + 1)) * weights()[0];
            std::copy(row.begin() + 1, row.end() - 1, &next.at(i, 1));
        }
#pragma omp parallel for
        for (long i = 1; i < n - 1; i++)
            std::copy_n(&next.at(i, 1), n - 2, &plate.at(i, 1));
    }

    double heat = 0;
    std::mutex mutex;
#pragma omp parallel for
    for (long i = 1; i < n - 1; i++) {
        const std::lock_guard<std::mutex> held(mutex);
        for (long j = 1; j < n - 1; j++)
            heat += plate.at(i, j);
    }
    std::printf("heat %.6g\n", heat);
}
