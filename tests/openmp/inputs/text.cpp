// Ranks share "text" or "log", as the first argument says. With "safe" they take care.
#include <iostream>
#include <sstream>
#include <string>

int main(int, char **argv)
{
    const char way = argv[1][0];
    std::string text;
    std::ostringstream log;
#pragma omp parallel for
    for (int i = 0; i < 8; i++) {
        std::ostringstream own;
        own << i;
        std::cout << i;
        if (way == 't')
            text.append(argv[0]);
        if (way == 'l')
            log << i;
        if (way == 's') {
#pragma omp critical
            log << text.append(own.str());
        }
    }
}
