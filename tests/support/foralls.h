/* The arrays that the tests of commopt share, and a short way to write a forall over them. */
#pragma once

#define ARRAYS                                                                                                         \
    "param N = 24; long A[N], B[N], C[N], D[N], X[N], Y[N], Z[N], R[N]; float E[N]; int V[N], W[N][2], j = 3, k = 3\n" \
    "init A[i] = i; init B[i] = i * i; init D[i] = 7 - i; init X[i] = 3 * i; init Y[i] = i + 50; init Z[i] = -i\n"     \
    "init V[i] = i * 5 % N; init W[i][c] = (i * 7 + c) % N\n"                                                          \
    "distribute(block) A, B, C, D, E; distribute(cyclic) X, Y; distribute(cyclic(4)) Z\n"

#define F(body) "forall i in 1 .. N-2 { " body " }\n"
#define WHERE(mask, body) "forall i in 1 .. N-2 where " mask " { " body " }\n"
#define LOOP(body) "for t in 1 .. 3 {\n" body "}\n"
