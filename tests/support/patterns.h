/* Scenarios whose exchanges take several rounds, for simulated and for real runs. */
#pragma once

#define SOME_READERS                                                                                     \
    "param L = 32768, R = P, STRIDE = 1; double x[L], y[P]\nmaster { for i in 0 .. L-1 { x[i] = i } }\n" \
    "parallel for p in 0 .. P-1 { if p < R && p % STRIDE == 0 { for i in 0 .. L-1 { y[p] += x[i] } } }"

#define TRANSPOSE                                                                                                    \
    "param N = 20; double a[N][N], b[N][N]\nparallel for i in 0 .. N-1 { for j in 0 .. N-1 { a[i][j] = i * N + j } " \
    "}\n"                                                                                                            \
    "parallel for i in 0 .. N-1 { for j in 0 .. N-1 { b[i][j] = a[j][i] } }"

#define LARGE_REDUCTION                                                                          \
    "param N = 100003; double s[N]\n"                                                            \
    "parallel for p in 1 .. P reduction(+: s) { for i in 0 .. N-1 { s[i] += 1.0 / (p + i) } }\n" \
    "print s[0], s[7], s[N / 2], s[N-1]"

#define GAUSS_SEIDEL                                                                                         \
    "param N = 14; double A[N][N]\ninit A[i][j] = (i * 7 + j * j) % 11\nfor t in 1 .. 2 {\n"                 \
    "pipeline for i in 1 .. N-2, j in 1 .. N-2 tile(*, 2) { A[i][j] = (A[i-1][j] + A[i+1][j] + A[i][j-1] + " \
    "A[i][j+1]) / 4 } }"
