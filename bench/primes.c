/* Counts the primes below its argument by trial division, so the later iterations cost more. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const long limit = argc > 1 ? strtol(argv[1], NULL, 10) : 100000;
    long count = 0;
#pragma omp parallel for reduction(+ : count)
    for (long number = 2; number < limit; number++) {
        long divisor = 2;
        while (number % divisor != 0)
            divisor++;
        count += divisor == number;
    }
    printf("%ld primes\n", count);
    return 0;
}
